package parallax.model;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.distribution.PointEstimate;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.internal.ScanScope;
import parallax.numerics.Moments;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The builder through which a model function declares its sites. See {@link Model#of}. */
public final class ModelBuilder {
    private final Recorder recorder;
    private final Function<Site, Expr> next;
    private final String prefix;

    ModelBuilder(Recorder recorder, Function<Site, Expr> next, String prefix) {
        this.recorder = recorder;
        this.next = next;
        this.prefix = prefix;
    }

    /** Declares a dimension. Scopes share their dimensions, so that their values line up. */
    public Dim dim(String name, int size) {
        return recorder.declare(Dim.of(name, size));
    }

    /** Declares a dimension whose labels appear in results. */
    public Dim dim(String name, List<String> labels) {
        return recorder.declare(Dim.of(name, labels));
    }

    /**
     * Declares that the data's rows lie along this dimension: they are what cross-validation leaves out, and what is new in a
     * prediction. Only a table whose structure allows another reading needs it.
     */
    public void rowPlate(Dim row) {
        recorder.declareRowPlate(row);
    }

    /**
     * An unknown with a prior, repeated along {@code dims}. With no dimensions listed, it has those of the prior. Inside a
     * {@linkplain parallax.graph.States#scan scan} it has one value per step, and so also spans the scan's dimension.
     */
    public Expr sample(String name, Distribution prior, Dim... dims) {
        Shape timeDims = prior instanceof PointEstimate ? Shape.SCALAR : ScanScope.getTimeDims();
        Shape shape = SiteChecks.withSiteName(prefix + name, () -> {
            if (!prior.eventShape().sharedWith(timeDims).isScalar()) {
                throw new BadInputException("it is inside a scan along " + timeDims + ", so one value of its "
                        + prior.name() + " cannot span " + prior.eventShape() + ".");
            }
            Shape batch = dims.length == 0 ? timeDims.with(prior.batchShape()) : Shape.of(dims);
            return timeDims.without(batch).with(batch).with(prior.eventShape());
        });
        return next.apply(
                new Site.Latent(prefix + name, shape, Expr.variable(prefix + name, shape), prior, Expr.of(1)));
    }

    /**
     * An unknown without a prior, of which engines find the value that maximises their objective: the ELBO, or under MAP the joint
     * density. Every cell along {@code dims} starts at {@code initialValue}.
     */
    public Expr param(String name, Support.Continuous support, double initialValue, Dim... dims) {
        return param(name, support, Tensor.of(initialValue).arranged(Shape.of(dims)));
    }

    /** The same, with the dimensions of {@code initialValue}. */
    public Expr param(String name, Support.Continuous support, Tensor initialValue) {
        return sample(
                name, SiteChecks.withSiteName(prefix + name, () -> new PointEstimate(support, Expr.of(initialValue))));
    }

    /**
     * Data with its likelihood. NaN means missing. The data must span every dimension of the likelihood. Inside a
     * {@linkplain parallax.graph.States#scan scan}, the result has a draw in each missing cell; if the model reads it, those
     * cells are the latent site {@code name_missing}.
     */
    public Expr observe(String name, Distribution likelihood, Expr data) {
        return next.apply(
                new Site.Observed(prefix + name, data.shape(), data, likelihood, Handlers.presentIn(data), Expr.of(1)));
    }

    /** One observed number. */
    public Expr observe(String name, Distribution likelihood, double value) {
        return observe(name, likelihood, Expr.of(value));
    }

    /** Observed numbers, in which the last dimension runs fastest. NaN means missing. */
    public Expr observe(String name, Distribution likelihood, double[] values, Dim... dims) {
        return observe(name, likelihood, dataOf(name, () -> Expr.of(values, dims)));
    }

    /** Observed whole numbers. */
    public Expr observe(String name, Distribution likelihood, int[] values, Dim... dims) {
        return observe(name, likelihood, dataOf(name, () -> Expr.of(values, dims)));
    }

    /** An observed table, with one array per row. NaN means missing. */
    public Expr observe(String name, Distribution likelihood, double[][] rows, Dim row, Dim column) {
        return observe(name, likelihood, dataOf(name, () -> Expr.of(rows, row, column)));
    }

    /**
     * A table that is known only by its moments, to use as data and covariates in a Gaussian model of any number of rows.
     * Its first dimension, named {@code row}, has a few rows with those moments, and every site along it counts for all the
     * real ones. So take totals from the moments, and not by summing along it.
     *
     * @throws BadInputException from {@link Model#of}, if the model depends on more of the rows than their moments
     */
    public Expr rows(String row, Moments moments, Dim column) {
        DMatrixRMaj pseudoRows = moments.standIns();
        if (pseudoRows.numCols != column.size()) {
            throw new BadInputException(
                    "The moments have " + pseudoRows.numCols + " features, which do not fill " + column + ".");
        }
        Dim dim = dim(row, pseudoRows.numRows);
        return standIn(Expr.of(Tensor.wrap(Shape.of(dim, column), pseudoRows.data)), dim, moments.count());
    }

    /** As {@link #rows}, for columns of {@link Moments#standIns} that stand for {@code total} rows. Use the result. */
    public Expr standIn(Expr data, Dim row, double total) {
        return recorder.registerPseudoRows(data, row, total);
    }

    /**
     * Declares that all data along {@code row} are the residuals of one regression with {@code count} coefficients: 1 if they were only
     * centred. Engines then use the restricted likelihood, in which n rows count as n - {@code count}. That equals a flat prior
     * on the coefficients, at no cost. The rows must be complete and Gaussian, with Gaussian latents and one covariance.
     */
    public void removeDegreesOfFreedom(Dim row, int count) {
        recorder.removeDegreesOfFreedom(row, count);
    }

    /**
     * Declares that an observed site's data was centred and scaled. Its predictive draws and its log-likelihood are then in the
     * data's own units, and new data is rescaled as the fitted data was.
     */
    public void units(String site, Units units) {
        recorder.declareUnits(prefix + site, units);
    }

    private Expr dataOf(String name, Supplier<Expr> data) {
        return SiteChecks.withSiteName(prefix + name, data);
    }

    /** Names a value, so that results include it. {@code dims}, if given, set the order of its dimensions. */
    public Expr deterministic(String name, Expr value, Dim... dims) {
        Shape timeDims = ScanScope.getTimeDims();
        Shape listed = dims.length == 0 ? timeDims.with(value.shape()) : Shape.of(dims);
        Shape shape = timeDims.without(listed).with(listed);
        return next.apply(new Site.Deterministic(prefix + name, shape, dataOf(name, () -> value.expand(shape))));
    }

    /** Adds the sum of these terms to the log density, and returns them. */
    public Expr factor(String name, Expr logTerms) {
        Expr terms = logTerms.expand(ScanScope.getTimeDims());
        return next.apply(new Site.Factor(prefix + name, terms.shape(), terms));
    }

    /** A builder for a sub-model, whose sites are named {@code name/site}. */
    public ModelBuilder scope(String name) {
        return new ModelBuilder(recorder, next, prefix + name + "/");
    }

    /** A builder whose data and factors count only where the condition holds. */
    public ModelBuilder mask(Expr condition) {
        return through(Handlers.mask(condition));
    }

    /** A builder whose sites have their log densities multiplied by a weight. */
    public ModelBuilder scale(Expr weight) {
        return through(Handlers.scale(weight));
    }

    /** A builder whose sites pass through a handler. */
    public ModelBuilder through(Handler handler) {
        return new ModelBuilder(recorder, site -> handler.handle(site, next), prefix);
    }

    Dim getDim(String name) {
        return recorder.getDim(name);
    }

    void subsample(String dim, int size) {
        recorder.subsample(dim, size);
    }
}
