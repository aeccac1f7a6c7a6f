package parallax.cca.sparse.internal;

import parallax.cca.EmptyFitException;
import parallax.cca.classical.internal.solve.Problem;
import parallax.numerics.internal.Vectors;

/** The lasso on one view, with its penalty chosen by BIC from a geometric path. */
public final class BicLasso {
    private static final double PATH_END = 1e-3;

    private final Problem problem;
    private final int view;
    private final int steps;
    private final int maxFeatures;
    private final ActiveSet atChoice;
    private int choice;

    public BicLasso(Problem problem, int view, int steps, int maxFeatures) {
        this.problem = problem;
        this.view = view;
        this.steps = steps;
        this.maxFeatures = maxFeatures;
        atChoice = new ActiveSet(problem.design(view), 0);
    }

    /** Walks the path until a fit would exceed {@code maxFeatures} or half the number of samples; returns the best. */
    public double[] choose(double[] target) {
        double n = problem.count();
        double ceiling = ceiling(target);
        ActiveSet path = new ActiveSet(problem.design(view), 0);
        path.aimAt(target);
        double[] best = path.weights();
        double nullBic = n * Math.log(Vectors.dot(target, target) / n);
        double lowest = Double.POSITIVE_INFINITY;
        boolean associated = false;
        for (int step = 1; step < steps; step++) {
            path.solve(penalty(ceiling, step), Integer.MAX_VALUE);
            // Features that tie enter together, so the first step may exceed maxFeatures.
            boolean eligible = path.size() <= maxFeatures || step == 1;
            if (path.size() > n / 2 || (associated && !eligible)) {
                break;
            }
            double bic = n * Math.log(Vectors.dot(path.residual(), path.residual()) / n) + path.size() * Math.log(n);
            associated |= bic < nullBic;
            if (eligible && bic < lowest) {
                lowest = bic;
                best = path.weights();
                choice = step;
            }
        }
        if (!associated) {
            throw new EmptyFitException(problem.name(view), "BIC found no association with the other views.");
        }
        return Vectors.normalize(best);
    }

    /** Solves at the index on the path that was chosen last. */
    public double[] repeat(double[] target) {
        atChoice.aimAt(target);
        atChoice.solve(penalty(ceiling(target), choice), Integer.MAX_VALUE);
        return Vectors.normalize(atChoice.weights());
    }

    public int choice() {
        return choice;
    }

    private double ceiling(double[] target) {
        return Vectors.maxAbs(problem.design(view).transposeTimes(target));
    }

    private double penalty(double ceiling, int step) {
        return ceiling * Math.pow(PATH_END, step / (steps - 1.0));
    }
}
