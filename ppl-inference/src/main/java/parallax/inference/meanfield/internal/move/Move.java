package parallax.inference.meanfield.internal.move;

import java.util.List;

/** A way to raise the ELBO. It only proposes, and {@link Proposal#evaluate} accepts or rejects. */
public interface Move {
    /**
     * How far a run has come.
     *
     * @param gain what the latest sweep added to the ELBO
     * @param stationary whether sweeps have stopped raising it
     */
    record Status(int sweep, double gain, boolean stationary) {
        /** Whether to try another basis of the factors: after sweeps 2, 4, 8 and so on, and before stopping. */
        boolean isBasisCheckDue() {
            return stationary || Integer.bitCount(sweep) == 1;
        }
    }

    /** The proposals from a state, in the order in which to try them. */
    List<Proposal> propose(AscentState state, Status status);

    /** Receives the state to which one of this move's proposals led. */
    default void observe(AscentState accepted) {}

    /** Called when another move has changed the state. */
    default void reset() {}
}
