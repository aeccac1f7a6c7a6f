package parallax.numerics.internal.linalg;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.numerics.internal.RandomGenerators;
import parallax.numerics.internal.Vectors;

/**
 * The leading eigenpairs of a symmetric operator, by band Lanczos (Ruhe 1979) with full reorthogonalisation. Starting
 * from k vectors, not one, finds repeated eigenvalues as often as they occur among the first k.
 */
final class Lanczos {
    private static final double TOLERANCE = 1e-12;
    private static final double RELATIVE_TOLERANCE = 1e-15;

    private final int size;
    private final UniformRandomProvider random = RandomGenerators.create(0);
    private final List<double[]> basis = new ArrayList<>();
    /** For each basis vector that the operator was applied to, its image in the basis. */
    private final List<double[]> images = new ArrayList<>();

    private Lanczos(int size) {
        this.size = size;
    }

    /** Returns nothing if that takes more than {@code maxSteps} products, which it cannot if that is the size. */
    static Optional<SymmetricEigen> top(UnaryOperator<double[]> operator, int size, int k, int maxSteps) {
        Lanczos lanczos = new Lanczos(size);
        while (lanczos.basis.size() < k) {
            lanczos.extendAtRandom();
        }
        for (int steps = Math.min(size, 3 * k + 4); steps <= maxSteps; steps = Math.min(size, steps + k + steps / 4)) {
            while (lanczos.images.size() < steps) {
                Progress.stopIfInterrupted();
                lanczos.images.add(lanczos.extend(operator.apply(lanczos.basis.get(lanczos.images.size()))));
            }
            SymmetricEigen ritz = SymmetricEigen.of(lanczos.buildProjection());
            if (steps == size || lanczos.hasConverged(ritz, k)) {
                return Optional.of(lanczos.computeRitzVectors(ritz.first(k)));
            }
        }
        return Optional.empty();
    }

    /** Adds what is new in {@code vector} to the basis, and returns its coordinates. */
    private double[] extend(double[] vector) {
        double[] coordinates = new double[basis.size() + 1];
        double before = orthogonalize(vector, coordinates);
        double length = orthogonalize(vector, coordinates);
        if (basis.size() < size && length > before / 2) {
            coordinates[basis.size()] = length;
            basis.add(Vectors.scale(1 / length, vector));
        } else if (basis.size() < size) {
            extendAtRandom(); // The second pass halved the norm, so the residual is rounding error.
        }
        return coordinates;
    }

    private void extendAtRandom() {
        double[] vector = new double[size];
        for (int i = 0; i < size; i++) {
            vector[i] = random.nextDouble() - 0.5;
        }
        extend(vector);
    }

    private double orthogonalize(double[] vector, double[] coordinates) {
        for (int i = 0; i < basis.size(); i++) {
            double coefficient = Vectors.dot(basis.get(i), vector);
            Vectors.addScaled(-coefficient, basis.get(i), vector);
            coordinates[i] += coefficient;
        }
        return Vectors.norm(vector);
    }

    private DMatrixRMaj buildProjection() {
        DMatrixRMaj projection = new DMatrixRMaj(images.size(), images.size());
        for (int j = 0; j < images.size(); j++) {
            for (int i = 0; i <= j; i++) {
                projection.unsafe_set(i, j, images.get(j)[i]);
                projection.unsafe_set(j, i, images.get(j)[i]);
            }
        }
        return projection;
    }

    /** A Ritz pair's residual is the part of its image along the basis vectors not yet applied. */
    private boolean hasConverged(SymmetricEigen ritz, int k) {
        double floor = RELATIVE_TOLERANCE * Vectors.maxAbs(ritz.values());
        for (int d = 0; d < k; d++) {
            double[] residual = new double[basis.size() + 1];
            for (int j = 0; j < images.size(); j++) {
                Vectors.addScaled(ritz.vectors().get(j, d), images.get(j), 0, residual, 0, images.get(j).length);
            }
            int from = images.size();
            double length = Math.sqrt(Vectors.dot(residual, from, residual, from, residual.length - from));
            if (length > TOLERANCE * Math.abs(ritz.values()[d]) + floor) {
                return false;
            }
        }
        return true;
    }

    private SymmetricEigen computeRitzVectors(SymmetricEigen ritz) {
        double[][] vectors = new double[ritz.values().length][size];
        for (int d = 0; d < vectors.length; d++) {
            for (int j = 0; j < images.size(); j++) {
                Vectors.addScaled(ritz.vectors().get(j, d), basis.get(j), vectors[d]);
            }
        }
        return new SymmetricEigen(ritz.values(), Matrices.ofColumns(size, vectors));
    }
}
