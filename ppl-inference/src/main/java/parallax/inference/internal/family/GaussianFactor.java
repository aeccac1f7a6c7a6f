package parallax.inference.internal.family;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.inference.internal.covariance.Covariances;
import parallax.inference.internal.covariance.DenseCovariances;
import parallax.inference.internal.covariance.FactoredCovariances;
import parallax.inference.internal.covariance.PackedCovariances;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Loops;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.internal.einsum.PackedMatrices;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.rewrite.internal.eliminate.Marginal;
import parallax.tensor.Dim;

/** Normal distributions of a node's blocks. */
public record GaussianFactor(Node node, DenseArray mean, Covariances covariances, double entropy)
        implements VariationalFactor {

    /** Identifies, among what the means cache, their square along some plates, or its packed form if those are null. */
    private record SquareKey(
            Covariances covariances, @Nullable BitSet plates) {}

    /** With the matrices of {@link Covariances#toDense}. */
    public GaussianFactor(Node node, DenseArray mean, DenseArray covariance, double entropy) {
        this(node, mean, new DenseCovariances(covariance), entropy);
    }

    /** A provisional variational factor whose cells are independent, with one variance. */
    public static GaussianFactor around(Node node, DenseArray mean, double variance) {
        int[] sizes = node.sizes(Statistic.SQUARE);
        Arrays.fill(sizes, 0, node.plates().rank(), 1);
        int k = node.block().size();
        return new GaussianFactor(
                node, mean, DenseArray.zeros(sizes).generate(cell -> cell % (k + 1) == 0 ? variance : 0), Double.NaN);
    }

    /** Each block's matrix times its vector. */
    public static DenseArray times(Node node, DenseArray matrices, DenseArray vectors) {
        int[] rows = Matrices.indices(vectors.sizes.length);
        Operand product = Contraction.of(
                List.of(
                        Operand.of(vectors, columnLabels(node)),
                        Operand.of(matrices, Matrices.indices(matrices.sizes.length))),
                Operand.maskOf(rows));
        DenseArray result = vectors.createLike();
        Loops.add(Operand.of(result, rows), product, Operand.ONE);
        return result;
    }

    /** The labels of a vector that meets the columns of a square whose labels count from 0. */
    private static int[] columnLabels(Node node) {
        int plates = node.plates().rank();
        int block = node.block().rank();
        int[] labels = new int[plates + block];
        Arrays.setAll(labels, axis -> axis < plates ? axis : axis + block);
        return labels;
    }

    @Override
    public DenseArray expected(Statistic statistic) {
        if (statistic == Statistic.VALUE) {
            return mean;
        }
        BitSet all = new BitSet();
        all.set(0, node.plates().rank());
        return expectedSquare(all);
    }

    @Override
    public DenseArray expectedSquare(BitSet kept) {
        BitSet plates = kept.get(0, node.plates().rank());
        return mean.cache(new SquareKey(covariances, plates), () -> squareAlong(plates));
    }

    /** The matrices of {@link Covariances#toDense}, which may be computed for each call. */
    public DenseArray covariance() {
        return covariances.toDense();
    }

    /** The expected squares of a node with one plate of vectors. */
    public PackedMatrices packSquares() {
        return covariances instanceof PackedCovariances packed
                ? packed.squares()
                : PackedMatrices.of(mean.cache(
                        new SquareKey(covariances, null),
                        () -> PackedMatrices.pack(
                                        covariance().cells, node.block().size())
                                .addOuterProducts(mean)
                                .triangles()));
    }

    /** Releases the squares and products that were computed from this variational factor. */
    public void clearCache() {
        mean.clear();
        if (covariances instanceof PackedCovariances packed) {
            packed.squares().triangles().clear();
        }
    }

    /**
     * The expected square as a sum of products, so that {@link FactoredCovariances} need not form a matrix for each block.
     *
     * @param labels those of the square's axes
     * @param spareLabel a label that is not in use
     */
    public List<List<Operand>> factorSquare(BitSet kept, int[] labels, int spareLabel) {
        if (!(covariances instanceof FactoredCovariances factored) || !kept.get(0)) {
            return List.of(List.of(Operand.of(expectedSquare(kept), labels)));
        }
        return List.of(
                List.of(
                        Operand.of(mean, new int[] {labels[0], labels[1]}),
                        Operand.of(mean, new int[] {labels[0], labels[2]})),
                factored.listOperands(labels, spareLabel));
    }

    private DenseArray squareAlong(BitSet kept) {
        if (covariances instanceof PackedCovariances packed && kept.get(0)) {
            return packed.squares().unpack();
        }
        int[] sizes = node.sizes(Statistic.SQUARE);
        if (kept.cardinality() == node.plates().rank()) {
            return BatchedMatrices.plusOuterProducts(
                    covariance().broadcast(sizes), mean, node.block().size());
        }
        double copies = 1;
        for (int axis = kept.nextClearBit(0); axis < node.plates().rank(); axis = kept.nextClearBit(axis + 1)) {
            copies *= covariances instanceof DenseCovariances dense && dense.matrices().sizes[axis] == 1
                    ? sizes[axis]
                    : 1;
            sizes[axis] = 1;
        }
        int[] labels = Matrices.indices(sizes.length);
        Operand square = Operand.of(DenseArray.zeros(sizes), labels);
        Operand rows = Operand.of(mean, Matrices.indices(mean.sizes.length));
        Operand columns = Operand.of(mean, columnLabels(node));
        Loops.add(square, Contraction.of(List.of(rows, columns), square.mask), Operand.ONE);
        Operand spread = covariances instanceof FactoredCovariances factored
                ? Contraction.of(factored.listOperands(labels, 3), square.mask)
                : Operand.of(
                                covariances instanceof PackedCovariances packed
                                        ? packed.matrices().sum().unpack()
                                        : covariance(),
                                labels)
                        .times(copies);
        Loops.add(square, spread, Operand.ONE);
        return square.array;
    }

    @Override
    public VariationalFactor select(int axis, int[] positions) {
        Dim dim = node.shape().get(axis);
        return new GaussianFactor(
                node.resized(dim, Dim.of(dim.name(), positions.length), node.multiplicity()),
                mean.select(axis, positions),
                selectCovariances(axis, positions),
                Double.NaN);
    }

    private Covariances selectCovariances(int axis, int[] positions) {
        if (axis < node.plates().rank()) {
            DenseArray matrices = covariance();
            return new DenseCovariances(matrices.sizes[axis] == 1 ? matrices : matrices.select(axis, positions));
        }
        return covariances instanceof DenseCovariances || positions.length == 0
                ? new DenseCovariances(covariance()
                        .select(axis, positions)
                        .select(axis + node.block().rank(), positions))
                : covariances.transform(createIdentity()
                        .select(1, positions)
                        .asMatrix(node.block().size(), positions.length));
    }

    private DenseArray createIdentity() {
        int k = node.block().size();
        return DenseArray.wrap(new int[] {k, k}, CommonOps_DDRM.identity(k).data);
    }

    /** The variance of each cell. */
    public DenseArray computeVariances() {
        int k = node.block().size();
        if (covariances instanceof PackedCovariances packed) {
            return packed.matrices().extractDiagonals();
        }
        DenseArray matrices = covariance();
        return DenseArray.zeros(Arrays.copyOf(matrices.sizes, mean.sizes.length))
                .generate(cell -> matrices.cells[cell * k + cell % k]);
    }

    /** The variational factor of each cell times the multiplier of its index along {@code axis} of the node's shape. */
    public GaussianFactor scale(int axis, double[] multipliers) {
        DenseArray scaled = mean.scale(axis, multipliers);
        if (axis >= node.plates().rank() && !(covariances instanceof DenseCovariances)) {
            return new GaussianFactor(
                    node, scaled, covariances.transform(CommonOps_DDRM.diag(multipliers)), Double.NaN);
        }
        DenseArray matrices = covariance();
        int[] sizes = matrices.sizes.clone();
        sizes[axis] = multipliers.length;
        int twin = axis < node.plates().rank() ? axis : axis + node.block().rank();
        return new GaussianFactor(
                node, scaled, matrices.broadcast(sizes).scale(axis, multipliers).scale(twin, multipliers), Double.NaN);
    }

    /** This variational factor with another entropy, as where a joint factor accounts for it. */
    public GaussianFactor withEntropy(double other) {
        return new GaussianFactor(node, mean, covariances, other);
    }

    /** This variational factor of rows of factors with one more, which is known to have the given values. */
    public GaussianFactor withFactor(Node wider, int index, DenseArray values) {
        DenseArray means = mean.withZerosAt(1, index);
        for (int row = 0; row < values.cells.length; row++) {
            means.cells[row * means.sizes[1] + index] = values.cells[row];
        }
        int k = node.block().size();
        Covariances padded = covariances instanceof DenseCovariances
                ? new DenseCovariances(covariance().withZerosAt(1, index).withZerosAt(2, index))
                : covariances.transform(createIdentity().withZerosAt(1, index).asMatrix(k, k + 1));
        return new GaussianFactor(wider, means, padded, Double.NaN).movedTo(means);
    }

    /** This variational factor around other means. */
    public GaussianFactor movedTo(DenseArray means) {
        return new GaussianFactor(
                node,
                means,
                covariances instanceof PackedCovariances packed
                        ? PackedCovariances.of(packed.matrices(), means)
                        : covariances,
                entropy);
    }

    /** The variational factor of x R, for each block x. */
    public GaussianFactor times(DMatrixRMaj rotation) {
        int k = rotation.numRows;
        DenseArray rotated = mean.createLike();
        int rows = node.plates().size();
        Products.multiply(mean.asMatrix(rows, k), false, rotation, false, rotated.asMatrix(rows, k));
        return new GaussianFactor(node, rotated, covariances.transform(rotation), Double.NaN);
    }

    @Override
    public Marginal marginal(Noise noise) {
        if (covariances instanceof FactoredCovariances factored) {
            return getFactoredMarginal(noise, factored);
        }
        int k = node.block().size();
        Dim basis = Dim.of(node.name() + " noise", k);
        List<Dim> dims = node.shape().dims();
        DenseArray variance = computeVariances();
        Expr root = DenseArray.wrap(
                        DenseArray.join(variance.sizes, new int[] {k}), BatchedMatrices.roots(covariance(), k))
                .over(node.shape().with(basis).dims());
        Expr standard = noise.over(node.plates().with(basis)).normal();
        return new Marginal(mean.over(dims).plus(standard.dot(root, basis)), mean.over(dims), variance.over(dims));
    }

    /** A block's noise is the sum of one independent part for each of the shared matrices, which have rank 1 once fitted. */
    private Marginal getFactoredMarginal(Noise noise, FactoredCovariances factored) {
        DenseArray weights = factored.coefficients();
        int k = node.block().size();
        Dim basis = Dim.of(node.name() + " noise", weights.sizes[1]);
        DenseArray directions = DenseArray.zeros(basis.size(), k);
        for (int index = 0; index < basis.size(); index++) {
            DMatrixRMaj matrix = factored.basis().select(0, new int[] {index}).asMatrix(k, k);
            int pivot = Matrices.descendingOrder(Matrices.diagonal(matrix))[0];
            Vectors.addScaled(
                    1 / Math.sqrt(matrix.get(pivot, pivot)), matrix.data, pivot * k, directions.cells, index * k, k);
        }
        Expr vectors = directions.over(List.of(basis, node.block().get(0)));
        Expr variances = weights.over(List.of(node.plates().get(0), basis));
        Expr means = mean.over(node.shape().dims());
        Expr standard = noise.over(node.plates().with(basis)).normal();
        return new Marginal(
                means.plus(standard.times(variances.sqrt()).dot(vectors, basis)),
                means,
                variances.dot(vectors.square(), basis));
    }
}
