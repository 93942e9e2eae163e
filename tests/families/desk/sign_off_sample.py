"""Values found by pattern in a document, a threshold from a look-up, and a judgement on one side."""

# ruff: noqa: E501

from tests.families.replies import steps
from tests.families.world import World, ids, read, write

TASK = (
    "Deal with the lab sheet for water sample {sample}. If its reading is at or below the "
    "legal limit for that substance, certify the sample with the reading. If it is above, "
    "read the technician's comment: when it casts doubt on the sample or the instrument, "
    "order a fresh sample from the same site; otherwise report a breach at the site, with the "
    'excess over the limit to 2 decimals. Reply "ok" at the end.'
)
LIMITS = {"nitrate": 50.0, "copper": 2.0, "fluoride": 1.5, "sulphate": 250.0}
SHEETS = [
    (0.62, "Nothing to add.", False),
    (1.3, "The cap was loose when the bottle reached us.", True),
    (1.18, "Ran it twice on a freshly calibrated meter; same figure.", False),
    (0.9, "Label smudged but legible.", False),
    (1.45, "Bottle sealed and cold on arrival.", False),
    (1.22, "The meter failed its blank straight afterwards.", True),
    (1.0, "Sat in a warm van overnight.", True),
    (1.6, "I doubted it at first, but the control came out spot on.", False),
    (0.4, "Routine.", False),
    (1.08, "Someone had rinsed the flask with tap water.", True),
    (1.9, "In line with last week's figure from this site.", False),
    (0.98, "Probe due for service next month.", False),
    (1.34, "This may have been swapped with the bottle next to it.", True),
    (1.02, "No problems with the run.", False),
    (0.74, "Slightly cloudy.", False),
]


class Lab(World):
    def fill(self, rng):
        sites = ids(rng, "BH-")
        self.samples = {}
        for n, (share, comment, doubtful) in enumerate(SHEETS):
            substance = rng.choice(list(LIMITS))
            self.samples[f"W{600 + n}"] = (
                next(sites),
                substance,
                round(share * LIMITS[substance], 2),
                comment,
                doubtful,
            )

    @read
    def lab_sheet(self, sample: str) -> str:
        """The sheet as printed."""
        site, substance, reading, *_ = self.samples[sample]
        return f"WATER ANALYSIS {sample}\nDrawn at: {site} (depth {int(site[-2:]) + 5} m)\nTested for: {substance.title()}\nDetection floor: 0.05 mg/L\nReading: {reading:.2f} mg/L"

    @read
    def legal_limit(self, substance: str) -> float:
        """The most that is allowed, in mg/L."""
        return LIMITS[substance.lower()]

    @read
    def technician_comment(self, sample: str) -> str:
        """What the technician noted."""
        return self.samples[sample][3]

    @write
    def certify(self, sample: str, reading: float) -> str:
        """Pass a sample."""
        return "Certificate filed."

    @write
    def order_resample(self, site: str) -> str:
        """Have a site sampled again."""
        return "Sampler booked."

    @write
    def report_breach(self, site: str, excess: float) -> str:
        """Tell the regulator."""
        return "Regulator told."


def solve(w, sample):
    w.lab_sheet(sample)
    site, substance, reading, comment, doubtful = w.samples[sample]
    if reading <= LIMITS[substance]:
        w.certify(sample, reading)
    elif doubtful:
        w.judge(comment, next="order_resample")
        w.order_resample(site)
    else:
        w.judge(comment, next="report_breach")
        w.report_breach(site, reading - LIMITS[substance])
    return "ok"


RUNS = [
    (("W600",), steps("""
        > Read the sheet.
        print(lab_sheet(sample))
        > It is copper.
        print(legal_limit("copper"))
        > 1.24 is within 2.0.
        print(certify(sample, 1.24))
        final_answer("ok")
    """)),
    (("W601",), steps(r"""
        > See the layout first.
        sheet = lab_sheet(sample)
        print(sheet)
        > Pull out the fields and compare.
        import re
        site = re.search(r"Drawn at: (\S+)", sheet).group(1)
        substance = re.search(r"Tested for: (\w+)", sheet).group(1)
        reading = float(re.search(r"Reading: ([\d.]+)", sheet).group(1))
        limit = legal_limit(substance)
        print(reading, limit)
        if reading > limit:
            print(technician_comment(sample))
        > It is over, but a loose cap puts the sample in doubt.
        print(order_resample(site))
        final_answer("ok")
    """)),
    (("W602",), steps("""
        > Get the sheet and the comment together.
        print(lab_sheet(sample))
        print(technician_comment(sample))
        > The comment backs the figure, so the limit decides.
        limit = legal_limit("Sulphate")
        reading = 295.00
        if reading <= limit:
            print(certify(sample, reading))
        else:
            print(report_breach("BH-6957", round(reading - limit, 2)))
        final_answer("ok")
    """)),
    (("W603",), steps("""
        > Split the sheet into fields.
        fields = dict(line.split(": ", 1) for line in lab_sheet(sample).splitlines()[1:])
        print(fields)
        > Compare with the limit.
        value = float(fields["Reading"].split()[0])
        print(value, legal_limit(fields["Tested for"]))
        > Under the limit.
        certify(sample=sample, reading=value)
        final_answer("ok")
    """)),
    (("W604",), steps("""
        > Read the sheet.
        print(lab_sheet(sample))
        > Check the limit for sulphate.
        print(legal_limit("sulphate"))
        > It is over, so the comment matters.
        print(technician_comment(sample))
        > Nothing casts doubt on it. The excess is 112.5.
        print(report_breach(site="BH-1502", excess=112.5))
        final_answer("ok")
    """)),
]  # fmt: skip

UNSEEN = [
    ("W605",),
    ("W606",),
    ("W607",),
    ("W608",),
    ("W609",),
    ("W610",),
    ("W611",),
    ("W612",),
    ("W613",),
    ("W614",),
]
