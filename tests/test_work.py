from symcheck.work import UNITS_PER_SECOND, allowance, meter, repeated


def test_a_repeated_job_is_spared_but_counts_and_meets_the_limit_again():
    runs, key = [], object()

    def job():
        runs.append(meter.spent)
        meter.spent += 100
        return len(runs)

    with allowance(50 / UNITS_PER_SECOND):
        assert repeated(key, job) == 1  # cut short, so not kept
    assert (repeated(key, job), repeated(key, job)) == (2, 2)
    assert meter.spent - runs[0] == 300
    with allowance(50 / UNITS_PER_SECOND):
        assert repeated(key, job) == 3
