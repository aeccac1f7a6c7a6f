package parallax.distribution.internal.series;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import parallax.distribution.Distribution;
import parallax.distribution.Noise;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Reduce;
import parallax.graph.internal.transform.Recurrences;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The distribution of the missing cells of data that a scan feeds forward. They lie end to end along one dimension, and their
 * density is what the observed site's own lacks.
 *
 * @param step the observed site's distribution
 * @param data the observed site's data, with NaN for the missing cells
 * @param value the variable of the missing cells
 * @param completed the data with {@code value} in its missing cells, which is what the model goes on with
 */
public record MissingCells(Distribution step, Expr data, Expr value, Expr completed) implements Distribution {
    /** The distribution of the missing cells of the site {@code name}, with a new variable for them. */
    public static MissingCells create(String name, Distribution step, Expr data) {
        Shape shape = data.shape();
        Dim dim = Dim.of(
                name + " missing",
                findMissingCells(data)
                        .mapToObj(shape::labelOf)
                        .map(label -> label.substring(1, label.length() - 1))
                        .toList());
        Expr value = Expr.variable(formatSiteName(name), Shape.of(dim));
        Expr scattered = Indexing.scatter(value, shape, buildIndices(data, dim));
        return new MissingCells(step, data, value, scattered.plus(data.onlyWhere(data.equalTo(data))));
    }

    private static IntStream findMissingCells(Expr data) {
        Tensor cells = data.value();
        return IntStream.range(0, cells.size()).filter(cell -> Double.isNaN(cells.cell(cell)));
    }

    /** For each dimension of the data, the index of each missing cell. */
    private static List<Expr> buildIndices(Expr data, Dim dim) {
        List<int[]> indices =
                findMissingCells(data).mapToObj(data.shape()::indexOf).toList();
        return IntStream.range(0, data.shape().rank())
                .mapToObj(axis -> Expr.of(Tensor.generate(Shape.of(dim), cell -> indices.get(cell)[axis])))
                .toList();
    }

    /** The name of the latent site of the missing cells of the observed site {@code name}. */
    public static String formatSiteName(String name) {
        return name + "_missing";
    }

    /** The same cells under another distribution. */
    public MissingCells withStep(Distribution newStep) {
        return new MissingCells(newStep, data, value, completed);
    }

    /** The missing cells of a value over the data's dimensions. */
    public Expr selectMissing(Expr whole) {
        return Indexing.take(
                whole.expand(data.shape()),
                data.shape(),
                buildIndices(data, value.shape().get(0)));
    }

    /** 1 for each cell of the data that is not missing. */
    public Expr findPresent() {
        return data.equalTo(data);
    }

    @Override
    public Support support() {
        return step.support().mapBounds(bound -> bound.shape().isScalar() ? bound : selectMissing(bound));
    }

    @Override
    public List<Parameter> parameters() {
        return List.of();
    }

    @Override
    public Shape eventShape() {
        return value.shape();
    }

    @Override
    public Expr logDensity(Expr x) {
        Expr present = findPresent();
        Expr presentCount = Reduce.total(present, step.eventShape());
        Expr isIncomplete = presentCount.lessThan(step.eventShape().cells());
        Expr isPartial = isIncomplete.times(presentCount.greaterThan(0));
        Expr logDensity = step.logDensity(completed).onlyWhere(isIncomplete);
        if (!isPartial.isAll(0)) {
            // The observed site has the marginal density of the other cells, or has refused the data.
            Expr marginal =
                    step.marginalLogDensity(data.onlyWhere(present), present).orElseThrow();
            logDensity = logDensity.minus(marginal.onlyWhere(isPartial));
        }
        return Graphs.substitute(logDensity.sum(), Map.of(value, x));
    }

    @Override
    public Expr draw(Noise noise) {
        Expr drawn = drawStep(noise.over(data.shape()), data, findPresent());
        return selectMissing(Recurrences.resolve(List.of(completed), Map.of(completed, drawn))
                .get(0));
    }

    /** The definition of {@link #completed} in terms of its earlier steps: {@code known} where {@code isKnown}, and elsewhere a draw. */
    public Expr drawStep(Noise noise, Expr known, Expr isKnown) {
        Expr cells = known.onlyWhere(isKnown);
        return cells.plus(step.drawMissing(noise, cells, isKnown).onlyWhere(isKnown.complement()));
    }

    @Override
    public boolean isNormalised() {
        return step.isNormalised();
    }

    @Override
    public String name() {
        return "imputed " + step.name();
    }
}
