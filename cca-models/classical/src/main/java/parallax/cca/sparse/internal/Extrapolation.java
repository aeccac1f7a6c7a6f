package parallax.cca.sparse.internal;

import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Triangular;

/**
 * Anderson acceleration (Anderson 1965) of a fixed-point iteration: the last few steps give a linear model of it, and
 * the next point is that model's fixed point. Saddles are fixed points too, so a model counts only if it contracts.
 */
final class Extrapolation {
    private static final int MEMORY = 10;

    /** While steps are longer than this share of the point, features come and go, and no linear model holds. */
    private static final double NEAR = 0.03;

    /** A secant with less than this share of its change left beside the newer ones is mostly rounding. */
    private static final double DEPENDENT = 1e-6;

    /** How the point moved from one iteration to the next, and how the step from it changed. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Secant(double[] move, double[] change) {}

    private final List<Secant> newestFirst = new ArrayList<>();
    private double[] lastPoint = new double[0];
    private double[] lastStep = new double[0];
    private int momentumSteps;

    /** Returns the point to go on from, given that the iteration has taken {@code point} to {@code image}. */
    double[] next(double[] point, double[] image) {
        double[] step = Vectors.difference(image, point);
        boolean near = lastStep.length > 0 && Vectors.norm(step) <= NEAR * Vectors.norm(point);
        if (near && Vectors.norm(step) <= Vectors.norm(lastStep)) {
            newestFirst.add(0, new Secant(Vectors.difference(point, lastPoint), Vectors.difference(step, lastStep)));
        } else {
            newestFirst.clear();
        }
        double[] next = image.clone();
        List<Secant> model = computeContractiveBasis();
        for (Secant secant : model) {
            double share = Vectors.dot(secant.change, step);
            Vectors.addScaled(-share, secant.move, next);
            Vectors.addScaled(-share, secant.change, next);
        }
        if (near && model.isEmpty()) {
            addMomentum(next, step);
        } else {
            momentumSteps = 0;
        }
        lastPoint = point;
        lastStep = step;
        return next;
    }

    /** Leaving a saddle is slow too, so momentum builds up while the steps align with the last displacement (Nesterov 1983). */
    private void addMomentum(double[] image, double[] step) {
        double[] displacement = Vectors.difference(Vectors.difference(image, lastPoint), lastStep);
        momentumSteps = Vectors.dot(displacement, step) > 0 ? momentumSteps + 1 : 0;
        Vectors.addScaled(momentumSteps / (momentumSteps + 1.0), displacement, image);
    }

    /** Returns mixes of the newest secants whose changes are orthonormal, and forgets those that do not contract. */
    private List<Secant> computeContractiveBasis() {
        List<Secant> basis = new ArrayList<>();
        for (Secant secant : newestFirst) {
            Secant mix = new Secant(secant.move.clone(), secant.change.clone());
            for (Secant earlier : basis) {
                double overlap = Vectors.dot(earlier.change, mix.change);
                Vectors.addScaled(-overlap, earlier.move, mix.move);
                Vectors.addScaled(-overlap, earlier.change, mix.change);
            }
            double length = Vectors.norm(mix.change);
            if (basis.size() == MEMORY || !(length > DEPENDENT * Vectors.norm(secant.change))) {
                break;
            }
            basis.add(new Secant(Vectors.scale(1 / length, mix.move), Vectors.scale(1 / length, mix.change)));
            if (!contracts(basis)) {
                basis.remove(basis.size() - 1);
                break;
            }
        }
        newestFirst.subList(basis.size(), newestFirst.size()).clear();
        return basis;
    }

    /** Whether every mix of the moves changes the step against itself. */
    private static boolean contracts(List<Secant> secants) {
        DMatrixRMaj opposition = new DMatrixRMaj(secants.size(), secants.size());
        for (int a = 0; a < secants.size(); a++) {
            for (int b = 0; b <= a; b++) {
                opposition.set(
                        a,
                        b,
                        -Vectors.dot(secants.get(a).move, secants.get(b).change)
                                - Vectors.dot(secants.get(b).move, secants.get(a).change));
            }
        }
        return Triangular.cholesky(opposition);
    }
}
