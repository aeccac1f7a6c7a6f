package parallax.rewrite.internal.reparameterize;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.model.Site;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Loadings in one orientation. A fixed mix of their rows is lower triangular on k {@link HouseholderBasis}, with a positive diagonal
 * and the factor prod W_jj^(k - j), which leaves the law of W W' as it was (Leung and Drton 2016).
 */
final class TriangularLoadings {
    /** How far starts spread around the first estimate, relative to the size of a row or on the log scale. */
    static final double INITIAL_RADIUS = 0.3;

    /** Keeps the start of a diagonal entry off zero when there are more factors than the data supports. */
    private static final double MIN_DIAGONAL = 0.05;

    /** The share of a feature's variance that its noise is taken to have at least. */
    private static final double MIN_NOISE_FRACTION = 0.02;

    private final Dim factor;
    private final List<Table> tables = new ArrayList<>();
    private final double[] noise;
    private final HouseholderBasis basis;

    /** One site, whose rows begin at {@code first} among those of all. */
    private record Table(UnconstrainedParameter unknown, Expr estimate, Shape rows, int first) {
        boolean holds(int row) {
            return row >= first && row < first + rows.size();
        }

        Expr partOf(DMatrixRMaj all, Dim column) {
            return Expr.of(Tensor.wrap(
                    rows.with(column), CommonOps_DDRM.extract(all, first, first + rows.size(), 0, all.numCols).data));
        }
    }

    /**
     * Chooses the orientation.
     *
     * @param estimate values of the sites' coordinates
     * @param scales the spread of each row's data, for the sites that have any
     */
    TriangularLoadings(
            List<UnconstrainedParameter> sites,
            Dim factor,
            Map<Expr, Tensor> estimate,
            Map<Site, Expr> scales,
            ParameterizationStore store) {
        this.factor = factor;
        int rows = 0;
        for (UnconstrainedParameter unknown : sites) {
            Shape own = unknown.site().shape().without(factor);
            tables.add(new Table(
                    unknown, Expr.of(Objects.requireNonNull(estimate.get(unknown.coordinates()))), own, rows));
            rows += own.size();
        }
        double[] estimatedNoise = new double[rows];
        DMatrixRMaj loadings = new DMatrixRMaj(rows, factor.size());
        for (Table table : tables) {
            Expr scale = scales.getOrDefault(table.unknown.site(), Expr.of(1));
            Expr unexplained =
                    table.estimate.dividedBy(scale).square().sum(factor).complement();
            unexplained
                    .max(MIN_NOISE_FRACTION)
                    .sqrt()
                    .times(scale)
                    .value()
                    .arranged(table.rows)
                    .copyTo(estimatedNoise, table.first);
            CommonOps_DDRM.insert(
                    table.estimate.value().arranged(table.rows.with(factor)).toMatrix(table.rows),
                    loadings,
                    table.first,
                    0);
        }
        noise = store.resolveTensor(
                        "noise",
                        Shape.of(Dim.of("row", rows)),
                        () -> Tensor.of(estimatedNoise, Dim.of("row", estimatedNoise.length)))
                .toArray();
        CommonOps_DDRM.divideRows(noise, loadings);
        basis = HouseholderBasis.resolve(loadings, store.getScope("basis"));
    }

    /** An estimate of any site along the factors, in this orientation. */
    Expr rotate(Expr estimate) {
        Expr rotation = Expr.of(Tensor.wrap(Shape.of(factor.twin(), factor), basis.rotation.data));
        return estimate.rename(factor, factor.twin()).dot(rotation, factor.twin());
    }

    Expr computeInitialRadius(Expr estimate) {
        return estimate.square().mean(factor).sqrt().max(1e-3).times(INITIAL_RADIUS);
    }

    /** The sites, each reached from the triangular mix of them all. */
    List<UnconstrainedParameter> createParameters() {
        DMatrixRMaj centres = basis.reflectors.createLike();
        for (int j = 0; j < factor.size(); j++) {
            centres.set(basis.rows[j], j, basis.lengths[j] * noise[basis.rows[j]]);
        }
        DMatrixRMaj reflectors = basis.reflectors.copy();
        CommonOps_DDRM.divideRows(noise, reflectors);
        DMatrixRMaj accumulatedReflectors = Matrices.scaledRows(noise, basis.accumulatedReflectors);

        Dim axis = Dim.of(factor.name() + " axis", factor.size());
        List<UnconstrainedParameter> mixes = tables.stream()
                .map(table -> createTriangularParameter(table, table.partOf(centres, factor)))
                .toList();
        Expr projection = Expr.of(0);
        for (int i = 0; i < tables.size(); i++) {
            projection = projection.plus(
                    mixes.get(i).value().dot(tables.get(i).partOf(reflectors, axis), tables.get(i).rows));
        }
        List<UnconstrainedParameter> unknowns = new ArrayList<>();
        for (int i = 0; i < tables.size(); i++) {
            UnconstrainedParameter mix = mixes.get(i);
            Expr value = mix.value()
                    .minus(tables.get(i).partOf(accumulatedReflectors, axis).dot(projection, axis));
            unknowns.add(
                    new UnconstrainedParameter(mix.site(), mix.coordinates(), value, mix.logJacobian(), mix.start()));
        }
        return unknowns;
    }

    /** Reaches a site from its free cells and then the logs of its diagonal ones. The cells above those are zero. */
    private UnconstrainedParameter createTriangularParameter(Table table, Expr centre) {
        UnconstrainedParameter unknown = table.unknown;
        Expr radius = computeInitialRadius(table.estimate).expand(table.rows.with(factor));
        int k = factor.size();
        Shape shape = table.rows.with(factor);
        List<Integer> free =
                new ArrayList<>(IntStream.range(0, shape.size()).boxed().toList());
        List<Integer> diagonal = new ArrayList<>();
        for (int j = 0; j < k; j++) {
            if (table.holds(basis.rows[j])) {
                int cell = (basis.rows[j] - table.first) * k + j;
                diagonal.add(cell);
                free.removeAll(IntStream.range(cell, cell + k - j).boxed().toList());
            }
        }
        if (diagonal.isEmpty()) {
            return unknown.startingAt(centre, radius);
        }
        String name = unknown.site().name();
        Dim plain = Dim.of(name + " free", free.size());
        Dim logged = Dim.of(name + " diagonal", diagonal.size());
        Dim both = Dim.of(name + " coordinate", plain.size() + logged.size());
        Expr coordinates = Expr.variable(name, Shape.of(both));
        Expr logDiagonal = coordinates.slice(both, plain.size(), logged);
        List<Expr> freeCells = indices(shape, free, plain);
        List<Expr> diagonalCells = indices(shape, diagonal, logged);
        Expr value = Indexing.scatter(coordinates.slice(both, 0, plain), shape, freeCells)
                .plus(Indexing.scatter(logDiagonal.exp(), shape, diagonalCells));
        Expr powers = Expr.of(k).minus(diagonalCells.get(shape.rank() - 1));

        Expr diagonalStart = Indexing.take(
                        centre.max(radius.times(MIN_DIAGONAL / INITIAL_RADIUS)), shape, diagonalCells)
                .log();
        return new UnconstrainedParameter(
                unknown.site(),
                coordinates,
                value,
                logDiagonal.times(powers),
                new UnconstrainedParameter.Start(
                        Expr.concatenate(both, Indexing.take(centre, shape, freeCells), plain, diagonalStart, logged),
                        Expr.concatenate(
                                both,
                                Indexing.take(radius, shape, freeCells),
                                plain,
                                Expr.fill(INITIAL_RADIUS, Shape.of(logged)),
                                logged)));
    }

    private static List<Expr> indices(Shape shape, List<Integer> cells, Dim along) {
        return IntStream.range(0, shape.rank())
                .mapToObj(axis -> Expr.of(Tensor.generate(Shape.of(along), i -> shape.indexOf(cells.get(i))[axis])))
                .toList();
    }
}
