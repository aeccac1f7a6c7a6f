"""Hidden Markov models written plainly, beside the forward algorithm written by hand. The times are of one gradient."""
import math

import harness

MAX_GROWTH = 12


def time_gradients(state_count: int, transitions: str, *variants: str) -> list[dict]:
    results = harness.java("series.TimeHiddenMarkov", state_count, transitions, *variants)
    return [results[variant] for variant in variants]


def compare_with_forward() -> None:
    for state_count, transitions in [(2, "dense"), (5, "dense"), (5, "banded")]:
        forward, *plain = time_gradients(state_count, transitions, "FORWARD:1000", "CHAIN:1000", "SCAN:1000")
        for form, ours in zip(["MarkovChain", "scan"], plain):
            harness.report(f"hmm {form} {state_count} {transitions}", "hand-written forward algorithm",
                           forward["microseconds"] / ours["microseconds"], cold=False,
                           correct=math.isclose(ours["logDensity"], forward["logDensity"], rel_tol=1e-10),
                           microseconds=ours["microseconds"], peer_microseconds=forward["microseconds"])


def compare_lengths() -> None:
    short, long, forward = time_gradients(3, "dense", "CHAIN:10000", "CHAIN:100000", "FORWARD:100000")
    growth = long["microseconds"] / short["microseconds"]
    harness.report("hmm-length", f"{MAX_GROWTH} times the time of 10,000 steps", MAX_GROWTH / growth, cold=False,
                   correct=math.isclose(long["logDensity"], forward["logDensity"], rel_tol=1e-10),
                   growth=growth, microseconds=long["microseconds"])


if __name__ == "__main__":
    harness.main({"hmm": compare_with_forward, "hmm-length": compare_lengths})
