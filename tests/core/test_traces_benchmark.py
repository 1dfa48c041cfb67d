from tests.bench.traces import LEADS, Outcome, leads_without_each


def person(false_below):
    """Their returns are noticed up to a lead of 4, and falsely below `false_below`."""
    outcomes = {lead: Outcome(lead < false_below, 3 if lead <= 4 else None) for lead in LEADS}
    return {lead: [[outcome, outcome]] for lead, outcome in outcomes.items()}


def test_nobody_has_a_say_in_the_lead_that_they_are_scored_with():
    assert leads_without_each([person(2), person(2), person(4)]) == [4, 4, 2]
