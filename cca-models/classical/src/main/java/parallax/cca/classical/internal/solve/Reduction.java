package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/** A problem in the coordinates of each view's {@link RowSpace}, and the way back. */
public final class Reduction {
    private final List<RowSpace> spaces;
    private final Problem problem;

    private Reduction(Problem original, List<RowSpace> spaces) {
        this.spaces = spaces;
        problem = spaces.stream().anyMatch(RowSpace::narrows)
                ? original.map(i -> spaces.get(i).coordinates())
                : original;
    }

    static Reduction of(Problem original, boolean[] unitFree) {
        List<RowSpace> spaces = new ArrayList<>();
        for (int i = 0; i < original.size(); i++) {
            spaces.add(RowSpace.of(original.design(i), unitFree[i]));
        }
        return new Reduction(original, spaces);
    }

    /** Returns the problem in coordinates. */
    public Problem problem() {
        return problem;
    }

    /** Returns a solution in coordinates as one on the features. */
    public Solution lift(Solution solution) {
        List<DMatrixRMaj> lifted = new ArrayList<>();
        for (int i = 0; i < spaces.size(); i++) {
            lifted.add(spaces.get(i).lift(solution.weights().get(i)));
        }
        return solution.withWeights(lifted);
    }

    boolean narrowsAnyView() {
        return spaces.stream().anyMatch(RowSpace::narrows);
    }

    Reduction deflated(double[][] scores) {
        List<RowSpace> deflated = new ArrayList<>();
        for (int i = 0; i < spaces.size(); i++) {
            deflated.add(problem.isOutcome(i) ? spaces.get(i) : spaces.get(i).deflated(scores[i]));
        }
        return new Reduction(problem, deflated);
    }
}
