"""A pick of the latest row after a filter, and a write whose result feeds the next."""

# ruff: noqa: E501
from typing import Any

from tests.families.replies import steps
from tests.families.world import World, ids, new_id, one, read, where, write

TASK = (
    "Restart the most recently finished failed build of {project} on branch {branch}, then "
    'annotate the old build with "Restarted as <new build id>". If none failed, leave '
    'everything alone. Reply "ok" at the end.'
)
PROJECTS = ["ledgerd", "mapview", "tinyq", "authgate", "photon"]


class Builds(World):
    def fill(self, rng):
        builds = ids(rng, "b")
        self.builds = [
            {
                "build": next(builds),
                "project": project,
                "branch": branch,
                "verdict": rng.choice(["passed", "passed", "failed", "failed", "aborted"]),
                "finished": f"2025-08-{day:02} {rng.randint(0, 23):02}:{rng.randint(0, 59):02}",
                "seconds": rng.randint(40, 900),
            }
            for project in PROJECTS
            for branch in ("main", "main-next", "release")
            for day in rng.sample(range(1, 29), 5)
        ]

    @read
    def query_builds(
        self, project: str, branch: str = "", verdict: str | None = None
    ) -> list[dict[str, Any]]:
        """Builds in no set order. branch matches by prefix; verdict is passed, failed or aborted."""
        return [
            b
            for b in where(self.builds, project=project, verdict=verdict)
            if b["branch"].startswith(branch)
        ]

    @write
    def restart_build(self, build: str) -> dict[str, str]:
        """Queue a build again, under a new id."""
        one(self.builds, build=build)
        return {"build": new_id("b", build), "state": "queued"}

    @write
    def annotate(self, build: str, remark: str) -> str:
        """Attach a remark to a build."""
        one(self.builds, build=build)["remark"] = remark
        return "Remark attached."


def solve(w, project, branch):
    if failed := where(w.query_builds(project, branch, "failed"), branch=branch):
        old = max(failed, key=lambda b: b["finished"])["build"]
        w.annotate(old, f"Restarted as {w.restart_build(old)['build']}")
    return "ok"


RUNS = [
    (("ledgerd", "main"), steps("""
        > Look for failures on the branch.
        failed = query_builds(project, branch, "failed")
        for b in failed:
            print(b["build"], b["branch"], b["finished"])
        > Both are on main-next, which only shares the prefix. Nothing failed on main.
        final_answer("ok")
    """)),
    (("mapview", "release"), steps("""
        > See the branch's builds.
        print(query_builds("mapview", branch="release"))
        > b6007 is the only failure.
        print(restart_build("b6007"))
        > Now the remark, with the new id.
        print(annotate("b6007", "Restarted as b58889"))
        final_answer("ok")
    """)),
    (("tinyq", "main-next"), steps("""
        > Take the latest failure and restart it.
        builds = query_builds(project, branch=branch, verdict="failed")
        latest = max(builds, key=lambda b: b["finished_at"])
        > The field has another name.
        builds = query_builds(project, branch=branch, verdict="failed")
        print(builds[0])
        > It is "finished".
        latest = max(builds, key=lambda b: b["finished"])
        fresh = restart_build(latest["build"])
        print(annotate(latest["build"], f"Restarted as {fresh['build']}"))
        final_answer("ok")
    """)),
    (("authgate", "main"), steps("""
        > The branch filter is a prefix, so I match it exactly myself.
        candidates = [b for b in query_builds(project) if b["branch"] == branch and b["verdict"] == "failed"]
        candidates.sort(key=lambda b: b["finished"], reverse=True)
        print(candidates)
        > Restart the newest, if there is one.
        if candidates:
            old_id = candidates[0]["build"]
            new_build = restart_build(old_id)["build"]
            print(annotate(old_id, "Restarted as " + new_build))
        final_answer("ok")
    """)),
    (("photon", "release"), steps("""
        > List the failures.
        rows = query_builds(project=project, branch=branch, verdict="failed")
        print(rows)
        > The first one, from August 28, is the latest.
        result = restart_build(build=rows[0]["build"])
        print(result)
        > Annotate it and confirm.
        annotate(build=rows[0]["build"], remark=f"Restarted as {result['build']}")
        print([r.get("remark") for r in query_builds(project, branch, "failed")])
        > The remark is there.
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("ledgerd", "release"),
    ("ledgerd", "main-next"),
    ("mapview", "main"),
    ("mapview", "main-next"),
    ("tinyq", "main"),
    ("tinyq", "release"),
    ("authgate", "release"),
    ("authgate", "main-next"),
    ("photon", "main"),
    ("photon", "main-next"),
    ("photon", "hotfix"),
]
