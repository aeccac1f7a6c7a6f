package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.model.Trace;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;
import parallax.numerics.internal.statistics.PseudoRows;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Rotates complete Gaussian rows so that all but a few are zero, which leaves the posterior of the global sites as it is. The latents of the zero
 * rows matter only through their scatter, which is Wishart, so a few more rows hold its Bartlett factor. This also gives data that is known by
 * its moments, or that lost degrees of freedom, its true number of rows.
 *
 * @param model the model along the fewer rows
 * @param rowCount the number of independent rows that they stand for
 * @param rank how many of them hold data
 * @param ones the rotated vector of ones, if a term sums the rows
 */
record RowCompression(
        ConditionalModel model,
        Dim original,
        Dim row,
        @Nullable Node latent,
        double rowCount,
        int rank,
        @Nullable Expr ones) {
    private static final double RANK_TOLERANCE = 1e-14;

    /** Residuals have no more than this share of their largest eigenvalue along a degree of freedom that they lost. */
    private static final double RESIDUAL_TOLERANCE = 1e-8;

    /** Compresses rows where that is cheaper, or if {@code isRequired} because they are not the data's own. */
    static RowCompression of(ConditionalModel model, Dim row, boolean isRequired) throws RewriteNotApplicableException {
        Node latent = findLatent(model, row);
        Map<Atom, DMatrixRMaj> tables = new LinkedHashMap<>();
        Atom ones = new Atom.Known(DenseArray.known(new int[] {row.size()}, Vectors.filled(row.size(), 1)), false);
        List<Term> terms = new ArrayList<>();
        Map<Atom, Integer> widths = new HashMap<>();
        for (Term term : model.terms()) {
            terms.add(makeQuadratic(term, row, latent, ones));
            listTables(terms.get(terms.size() - 1), row)
                    .forEach(use -> widths.put(use.atom(), getArray(use).cells.length / row.size()));
        }
        if (!isRequired
                && 2 * widths.values().stream().mapToLong(width -> width).sum() > row.size()) {
            throw new RewriteNotApplicableException(
                    "there are too few of them, against their columns, for moments to be cheaper");
        }
        Trace trace = model.graph().trace();
        int removedCount = trace.removedDegreesOfFreedom().getOrDefault(row, 0);
        if (widths.isEmpty() || (removedCount > 0 && widths.containsKey(ones))) {
            throw new RewriteNotApplicableException("they have no data, or they have an intercept");
        }
        terms.forEach(term ->
                listTables(term, row).forEach(use -> tables.computeIfAbsent(use.atom(), atom -> toMatrix(use, row))));
        double total = trace.standIns().getOrDefault(row, (double) row.size());
        double rowCount = total - removedCount;
        DMatrixRMaj root =
                rotate(CommonOps_DDRM.concatColumnsMulti(tables.values().toArray(new DMatrixRMaj[0])), rowCount);
        CommonOps_DDRM.scale(Math.sqrt(total / row.size()), root);
        int bartlettRows = latent == null
                ? 0
                : (int) Math.min(rowCount - root.numRows, latent.block().size());
        Dim fewer = Dim.of(row.name(), root.numRows + bartlettRows);
        Map<Atom, double[]> rotated = new HashMap<>();
        int first = 0;
        for (Map.Entry<Atom, DMatrixRMaj> table : tables.entrySet()) {
            int width = table.getValue().numCols;
            double[] cells = CommonOps_DDRM.extract(root, 0, root.numRows, first, first + width).data;
            rotated.put(table.getKey(), Arrays.copyOf(cells, fewer.size() * width));
            first += width;
        }
        List<Node> nodes =
                model.nodes().stream().map(node -> node.resized(row, fewer, 1)).toList();
        double[] rotatedOnes = rotated.get(ones);
        return new RowCompression(
                model.with(
                        nodes,
                        terms.stream()
                                .map(term -> replaceRows(term, row, fewer, rotated, rowCount))
                                .toList()),
                row,
                fewer,
                latent == null ? null : nodes.get(latent.id()),
                rowCount,
                root.numRows,
                rotatedOnes == null ? null : Expr.of(rotatedOnes, fewer));
    }

    private static @Nullable Node findLatent(ConditionalModel model, Dim row) throws RewriteNotApplicableException {
        List<Node> latents = model.nodes().stream()
                .filter(node -> node.shape().contains(row))
                .toList();
        if (latents.size() > 1
                || !latents.stream()
                        .allMatch(node -> node.family() instanceof GaussianFamily
                                && node.plates().equals(Shape.of(row)))
                || model.listNonConjugate().stream()
                        .anyMatch(unknown -> unknown.site().shape().contains(row))) {
            throw new RewriteNotApplicableException("their latents are not one Gaussian vector each");
        }
        return latents.isEmpty() ? null : latents.get(0);
    }

    /** The term with two uses along the rows or none, of which {@code ones} may be one. */
    private static Term makeQuadratic(Term term, Dim row, @Nullable Node latent, Atom ones)
            throws RewriteNotApplicableException {
        List<Axis> axes = term.monomial().summed().stream()
                .filter(axis -> axis.dim().equals(row))
                .toList();
        List<Use> varying = term.uses().stream()
                .filter(use -> !Collections.disjoint(use.axes(), axes))
                .toList();
        List<Use> latentUses = latent == null ? List.of() : term.findUses(latent);
        if (axes.size() > 1
                || varying.size() > 2
                || !latentUses.stream().allMatch(use -> axes.contains(use.axes().get(0)))
                || !varying.stream().allMatch(use -> latentUses.contains(use) || use.atom() instanceof Atom.Known)) {
            throw new RewriteNotApplicableException("their covariance or their missing cells differ from row to row");
        }
        return varying.size() == 1 ? term.with(Monomial.joined(term.uses(), List.of(new Use(ones, axes)))) : term;
    }

    private static List<Use> listTables(Term term, Dim row) {
        return term.uses().stream()
                .filter(use -> use.atom() instanceof Atom.Known && findAxis(use, row) >= 0)
                .toList();
    }

    private static int findAxis(Use use, Dim row) {
        return use.axes().stream().map(Axis::dim).toList().indexOf(row);
    }

    private static DenseArray getArray(Use table) {
        return ((Atom.Known) table.atom()).array();
    }

    private static DMatrixRMaj toMatrix(Use table, Dim row) {
        Shape shape = Shape.of(List.copyOf(SweepState.nameAxes(table.axes()).values()));
        return Tensor.wrap(shape, getArray(table).cells).toMatrix(Shape.of(shape.get(findAxis(table, row))));
    }

    /** At most {@code rowCount} rows with the Gram matrix of {@code data}. */
    private static DMatrixRMaj rotate(DMatrixRMaj data, double rowCount) throws RewriteNotApplicableException {
        int rank = (int) Math.min(data.numRows, rowCount);
        if (data.numCols < rank) {
            DMatrixRMaj root =
                    PseudoRows.ofGram(Products.gram(data), RANK_TOLERANCE).rows();
            return root.numRows == 0 ? new DMatrixRMaj(1, data.numCols) : root;
        }
        double[] scales = new double[data.numCols];
        Arrays.setAll(scales, column -> 1 / Math.max(Double.MIN_NORMAL, Vectors.maxAbs(Matrices.column(data, column))));
        SymmetricEigen eigen = SymmetricEigen.of(Products.rowGram(LazyMatrix.of(Matrices.scaledColumns(data, scales))));
        if (rank < data.numRows && eigen.values()[rank] > RESIDUAL_TOLERANCE * eigen.values()[0]) {
            throw new RewriteNotApplicableException("they are not residuals with only " + rank + " degrees of freedom");
        }
        return Products.transposeTimes(Matrices.firstColumns(eigen.vectors(), rank), data);
    }

    private static Term replaceRows(Term term, Dim row, Dim fewer, Map<Atom, double[]> rotated, double rowCount) {
        List<Use> uses = new ArrayList<>();
        for (Use use : term.uses()) {
            double[] cells = rotated.get(use.atom());
            if (cells == null) {
                uses.add(use);
                continue;
            }
            List<Axis> axes = new ArrayList<>(use.axes());
            axes.add(0, axes.remove(findAxis(use, row)));
            int[] sizes = axes.stream().mapToInt(axis -> axis.dim().size()).toArray();
            sizes[0] = fewer.size();
            uses.add(new Use(new Atom.Known(DenseArray.known(sizes, cells), false), axes));
        }
        Monomial monomial = term.monomial().with(uses);
        boolean countsRows =
                monomial.summed().stream().anyMatch(axis -> axis.dim().equals(row) && !monomial.has(axis));
        return new Term(
                term.site(),
                monomial.times(countsRows ? rowCount / fewer.size() : 1)
                        .renaming(axis -> axis.dim().equals(row) ? new Axis(fewer, axis.copy()) : axis));
    }

    /** 1 for each row that holds data. */
    Expr maskDataRows() {
        return Expr.index(row).lessThan(rank);
    }

    /** Standard normal noise for the latents of the data rows, and below that a Bartlett factor. */
    Expr createNoise(NodeVector vector, Noise noise) {
        if (rank == row.size()) {
            return noise.normal();
        }
        Expr column = Expr.index(vector.dim());
        Expr bartlettRow = Expr.index(row).minus(rank);
        Expr halfDf = Expr.of(rowCount - rank).minus(column).max(1).times(0.5);
        Expr diagonal =
                noise.over(Shape.of(vector.dim())).gamma(halfDf).times(2).sqrt();
        return noise.normal()
                .onlyWhere(bartlettRow.lessThan(column))
                .plus(diagonal.onlyWhere(bartlettRow.equalTo(column)));
    }
}
