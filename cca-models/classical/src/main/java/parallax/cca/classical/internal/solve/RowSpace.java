package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.PivotedCholesky;
import parallax.numerics.internal.linalg.Triangular;

/**
 * A view as X = CQ', where Q has orthonormal columns and C is about as wide as X is tall. Ridge solutions lie in the
 * span of Q, so a wide view can be solved on C, from the Gram matrix of its rows. Q is never formed.
 */
public final class RowSpace {
    /** Columns whose squared norms differ by more than this would drown each other in one Gram matrix. */
    private static final double BAND = 1e8;

    /** Columns of like size, and the root of their Gram matrix. */
    private record Band(Design columns, PivotedCholesky gram) {
        DMatrixRMaj lift(DMatrixRMaj coordinates) {
            Triangular.solveLowerTransposed(Matrices.rows(gram.root(), gram.pivots()), coordinates);
            return columns.transposeTimes(Matrices.scatteredRows(coordinates, gram.pivots(), columns.rows()));
        }
    }

    private final Design coordinates;
    private final List<Band> bands;
    private final double[] factors;

    private RowSpace(Design coordinates, List<Band> bands, double[] factors) {
        this.coordinates = coordinates;
        this.bands = bands;
        this.factors = factors;
    }

    /**
     * Returns the row space of a wide view; a narrow one is its own coordinates.
     *
     * @param unitFree whether to give the columns one length first, which changes any ridge but no unpenalised fit
     */
    public static RowSpace of(Design design, boolean unitFree) {
        double[] ones = Vectors.filled(design.columns(), 1);
        if (design.columns() <= design.rows()) {
            return new RowSpace(design, List.of(), ones);
        }
        double[] factors = unitFree ? design.normalizers(1) : ones;
        List<Band> bands = bands(unitFree ? design.scaled(factors) : design);
        DMatrixRMaj[] roots = bands.stream().map(band -> band.gram.root()).toArray(DMatrixRMaj[]::new);
        return new RowSpace(Design.of(CommonOps_DDRM.concatColumnsMulti(roots)), bands, factors);
    }

    /** Returns C. */
    public Design coordinates() {
        return coordinates;
    }

    /** Returns the weights on the features that give the same scores as these on the coordinates. */
    public DMatrixRMaj lift(DMatrixRMaj weights) {
        if (!narrows()) {
            return weights;
        }
        DMatrixRMaj lifted = new DMatrixRMaj(factors.length, weights.numCols);
        int start = 0;
        for (Band band : bands) {
            CommonOps_DDRM.addEquals(lifted, band.lift(Matrices.rows(weights, start, band.gram.rank())));
            start += band.gram.rank();
        }
        CommonOps_DDRM.multRows(factors, lifted);
        return lifted;
    }

    boolean narrows() {
        return !bands.isEmpty();
    }

    /** Deflation keeps rows in the row space, so Q still serves. */
    RowSpace deflated(double[] score) {
        return new RowSpace(coordinates.deflated(score), bands, factors);
    }

    private static List<Band> bands(Design design) {
        List<Band> bands = new ArrayList<>();
        double[] remaining = design.squaredNorms().clone();
        do {
            double floor = Vectors.maxAbs(remaining) / BAND;
            double[] members = new double[remaining.length];
            for (int j = 0; j < remaining.length; j++) {
                members[j] = remaining[j] > floor ? 1 : 0;
                remaining[j] *= 1 - members[j];
            }
            Design columns = design.scaled(members);
            bands.add(new Band(columns, PivotedCholesky.of(Products.rowGram(columns), Ranks.TOLERANCE)));
        } while (Vectors.maxAbs(remaining) > 0);
        return bands;
    }
}
