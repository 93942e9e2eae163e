"""The system calls that a confined worker may make."""

_MACHINES = ("x86_64", "aarch64")
# Each is its name, its number on x86-64, and its number on aarch64 if it exists there.
_ALLOWED = (
    # descriptors
    "read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 pwrite64:18:68 lseek:8:62 "
    "close:3:57 dup:32:23 dup2:33: dup3:292:24 pipe:22: pipe2:293:59 fcntl:72:25 ioctl:16:29 "
    "flock:73:32 fsync:74:82 fdatasync:75:83 ftruncate:77:46 sendfile:40:71 socketpair:53:199 "
    "sendto:44:206 recvfrom:45:207 getsockname:51:204 shutdown:48:210 "
    # files, as far as Landlock allows
    "open:2: openat:257:56 stat:4: lstat:6: fstat:5:80 newfstatat:262:79 statx:332:291 "
    "fstatfs:138:44 access:21: faccessat:269:48 readlink:89: readlinkat:267:78 "
    "getdents64:217:61 getcwd:79:17 chdir:80:49 fchdir:81:50 umask:95:166 mkdir:83: "
    "mkdirat:258:34 rmdir:84: unlink:87: unlinkat:263:35 rename:82: renameat:264:38 "
    "renameat2:316:276 "
    # memory
    "brk:12:214 mmap:9:222 munmap:11:215 mremap:25:216 mprotect:10:226 madvise:28:233 "
    "msync:26:227 membarrier:324:283 "
    # waiting, and the time
    "poll:7: ppoll:271:73 select:23: pselect6:270:72 epoll_create1:291:20 epoll_ctl:233:21 "
    "epoll_wait:232: epoll_pwait:281:22 eventfd2:290:19 futex:202:98 nanosleep:35:101 "
    "clock_nanosleep:230:115 pause:34: sched_yield:24:124 restart_syscall:219:128 "
    "clock_gettime:228:113 clock_getres:229:114 gettimeofday:96:169 time:201: times:100:153 "
    "setitimer:38:103 getitimer:36:102 alarm:37: "
    # its own threads, forks and signals
    "clone:56:220 fork:57: wait4:61:260 waitid:247:95 exit:60:93 exit_group:231:94 "
    "set_tid_address:218:96 set_robust_list:273:99 rseq:334:293 kill:62:129 rt_sigaction:13:134 "
    "rt_sigprocmask:14:135 rt_sigreturn:15:139 rt_sigpending:127:136 rt_sigsuspend:130:133 "
    "rt_sigtimedwait:128:137 sigaltstack:131:132 "
    # facts about itself
    "getpid:39:172 getppid:110:173 gettid:186:178 getpgrp:111: getpgid:121:155 getuid:102:174 "
    "geteuid:107:175 getgid:104:176 getegid:108:177 getgroups:115:158 getrlimit:97:163 "
    "prlimit64:302:261 getrusage:98:165 getrandom:318:278 getcpu:309:168 "
    "sched_getaffinity:204:123 sysinfo:99:179 uname:63:160 "
)


def numbers(machine: str) -> dict[str, int]:
    column = 1 + _MACHINES.index(machine)
    rows = (entry.split(":") for entry in _ALLOWED.split())
    return {row[0]: int(row[column]) for row in rows if row[column]}
