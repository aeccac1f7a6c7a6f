package parallax.model;

import java.util.Map;
import java.util.function.Consumer;
import parallax.BadInputException;
import parallax.distribution.internal.series.MissingCells;
import parallax.graph.Expr;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * An immutable generative model, which any engine can fit.
 *
 * <pre>{@code
 * Model coin = Model.of(m -> {
 *     Dim toss = m.dim("toss", heads.length);
 *     Expr bias = m.sample("bias", Beta.shapes(2, 2));
 *     m.observe("heads", Bernoulli.probability(bias), heads, toss);
 * });
 * }</pre>
 *
 * Each method that transforms a model runs its function again, so the function must declare the same sites every time.
 */
public final class Model {
    private final Consumer<ModelBuilder> modelFunction;
    private final Trace trace;

    private Model(Consumer<ModelBuilder> modelFunction) {
        this.modelFunction = modelFunction;
        this.trace = run(modelFunction, new Recorder(false));
        if (!trace.standIns().isEmpty()) {
            PseudoRowCheck.check(trace, run(modelFunction, new Recorder(true)));
        }
    }

    private static Trace run(Consumer<ModelBuilder> modelFunction, Recorder recorder) {
        modelFunction.accept(new ModelBuilder(recorder, recorder::record, ""));
        return recorder.finish();
    }

    /** Runs a model function, and records and checks what it declares. */
    public static Model of(Consumer<ModelBuilder> modelFunction) {
        return new Model(modelFunction);
    }

    /** The sites and the operations between them. */
    public Trace trace() {
        return trace;
    }

    /** Which sites each site is computed from, to print as Mermaid or DOT. */
    public ModelGraph graph() {
        return ModelGraph.of(trace);
    }

    /** The model in which a site is observed to have this value. A site that was observed gets new data. */
    public Model condition(String site, Tensor value) {
        return at(site, Handlers.condition(Expr.of(value)));
    }

    /** The model in which a site is observed to have these values, the last dimension running fastest. */
    public Model condition(String site, double... values) {
        return condition(site, filling(site, values));
    }

    /** The model in which a site is set to this value from outside, which says nothing about its causes. */
    public Model intervene(String site, Tensor value) {
        return at(site, Handlers.intervene(Expr.of(value)));
    }

    /** The model in which a site is set to these values from outside, the last dimension running fastest. */
    public Model intervene(String site, double... values) {
        return intervene(site, filling(site, values));
    }

    /** The model in which an observed site or a factor counts only where the condition holds. */
    public Model mask(String site, Expr condition) {
        if (!(trace.site(site) instanceof Site.Observed || trace.site(site) instanceof Site.Factor)) {
            throw new BadInputException(
                    "Site \"" + site + "\" is neither observed nor a factor, so it cannot be masked.");
        }
        return at(site, Handlers.mask(condition));
    }

    /** The model in which a site's log density is multiplied by a weight. */
    public Model scale(String site, Expr weight) {
        return at(site, Handlers.scale(weight));
    }

    /** The same model, in which a site is computed from a standard one named {@code site_standard}. */
    public Model nonCentre(String site) {
        return at(site, Handlers.nonCentre());
    }

    /** The model whose log density is estimated, at each step of a fit, from a random batch along a dimension. */
    public Model subsample(String dim, int batchSize) {
        return of(modelFunction.andThen(m -> m.subsample(dim, batchSize)));
    }

    /** The same model, with the data's rows declared to lie along a dimension. See {@link ModelBuilder#rowPlate}. */
    public Model rowPlate(String dim) {
        return of(modelFunction.andThen(m -> m.rowPlate(m.getDim(dim))));
    }

    /** The model whose sites all pass through a handler of your own. */
    public Model through(Handler handler) {
        return of(m -> modelFunction.accept(m.through(handler)));
    }

    /**
     * One draw of every site from the prior, by name. Observed sites are drawn too, and their data plays no part; to hold
     * a site at a value, {@linkplain #intervene(String, Tensor) intervene}.
     */
    public Map<String, Tensor> simulate(long seed) {
        Simulation simulation = new Simulation();
        return simulation.draw(through(simulation).trace, seed);
    }

    /** The model whose data is centred and scaled as the data of {@code fitted} is, wherever their {@link Units} differ. */
    public Model inUnitsOf(Trace fitted) {
        Model converted = this;
        for (Site.Observed site : trace.sites(Site.Observed.class)) {
            Units own = trace.units(site.name());
            Units target = fitted.units(site.name());
            if (own.isEquivalent(target) || !fitted.has(site.name())) {
                continue;
            }
            if (site.shape().containsAll(target.offset().shape())
                    && site.shape().containsAll(target.scale().shape())) {
                converted = of(converted
                        .at(site.name(), Handlers.convert(own, target))
                        .modelFunction
                        .andThen(m -> m.units(site.name(), target)));
            } else {
                throw new BadInputException("Site \"" + site.name() + "\" spans " + site.shape()
                        + ", and was fitted after scaling over "
                        + fitted.site(site.name()).shape()
                        + ". Prepare the new data with what was learnt from the fitted data.");
            }
        }
        return converted;
    }

    private Model at(String name, Handler handler) {
        if (trace.site(name) instanceof Site.Latent site && site.distribution() instanceof MissingCells) {
            throw new BadInputException(
                    "Site \"" + name + "\" holds the missing cells of an observed site, and takes no"
                            + " handler. Apply it to that site instead.");
        }
        return through(Handlers.onlyAt(trace.site(name).name(), handler));
    }

    private Tensor filling(String site, double[] values) {
        Shape shape = trace.site(site).shape();
        if (values.length != shape.size()) {
            throw new BadInputException("Site \"" + site + "\": " + values.length + " values do not fill "
                    + (shape.isScalar() ? "a site without dimensions" : shape) + ".");
        }
        return Tensor.wrap(shape, values.clone());
    }

    @Override
    public String toString() {
        return trace.toString();
    }
}
