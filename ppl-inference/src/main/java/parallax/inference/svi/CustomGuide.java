package parallax.inference.svi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.InitStrategy;
import parallax.inference.internal.initialization.PilotFit;
import parallax.inference.svi.internal.gradient.ConditionalDensity;
import parallax.inference.svi.internal.gradient.SvrgGradientEstimator;
import parallax.inference.svi.internal.guide.NormalApproximation;
import parallax.model.Model;
import parallax.model.Site;
import parallax.model.Trace;

/** See {@link Guide#of}. It draws the sites themselves, so the target's coordinates are the sites' values. */
final class CustomGuide extends Guide {
    private final AutomaticGuide remaining;
    private final Trace trace;
    private final List<GuideBuilder.Parameter> parameters;

    CustomGuide(Consumer<GuideBuilder> modelFunction, AutomaticGuide remaining) {
        this.remaining = remaining;
        Map<String, GuideBuilder.Parameter> declared = new LinkedHashMap<>();
        trace = Model.of(m -> modelFunction.accept(new GuideBuilder(m, declared)))
                .trace();
        parameters = List.copyOf(declared.values());
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            if (!(site.distribution().support() instanceof Support.Continuous)) {
                throw new BadInputException("The guide samples \"" + site.name() + "\" from "
                        + site.distribution().name()
                        + ", whose draws have no gradient. Leave a discrete site out of the guide, and it is summed out;"
                        + " or fit a conjugate model with Gibbs or MeanField.");
            }
        }
    }

    @Override
    void prepare(FactorGraph joint, InitStrategy strategy) {
        boolean startsOnlyPointEstimates = strategy.values().keySet().stream()
                .allMatch(name -> joint.trace().site(name) instanceof Site.Latent site && site.isPointEstimate());
        if (strategy.kind() != InitStrategy.Kind.PILOT || !startsOnlyPointEstimates) {
            throw new BadInputException(
                    "A guide of your own starts where its parameters do, so it takes no startingAt or initStrategy, except for point estimates.");
        }
        Map<String, UnconstrainedParameter> unknowns = new LinkedHashMap<>();
        joint.unknowns().forEach(unknown -> unknowns.put(unknown.site().name(), unknown));
        for (Site site : trace.sites()) {
            Site inModel = joint.trace().site(site.name());
            UnconstrainedParameter unknown = unknowns.get(site.name());
            if (unknown == null) {
                throw new BadInputException("The guide samples \"" + site.name()
                        + "\", which is not a continuous latent" + " site of the model. Leave it out of the guide.");
            } else if (unknown.site().isPointEstimate()) {
                throw new BadInputException("The guide samples \"" + site.name()
                        + "\", which the model declares as a point estimate. Leave it out of the guide.");
            } else if (!inModel.shape().hasSameDims(site.shape())) {
                throw new BadInputException("Site \"" + site.name() + "\" spans " + site.shape() + " in the guide, but "
                        + inModel.shape() + " in the model. Their sizes and labels must agree.");
            }
            requireSampledBounds(unknown.site());
            Expr value = Expr.variable(site.name(), inModel.shape());
            joint.keep(site.name());
            joint.update(new UnconstrainedParameter(unknown.site(), value, value, Expr.of(0), unknown.start()));
        }
        joint.unknowns().stream()
                .filter(unknown -> trace.has(unknown.site().name()))
                .forEach(joint::moveToEnd);
    }

    private void requireSampledBounds(Site.Latent inModel) {
        for (Expr bound :
                Graphs.variables(List.of(inModel.distribution().support().anyMember()))) {
            if (!trace.has(bound.op().name())) {
                throw new BadInputException("The guide samples \"" + inModel.name() + "\" but not \""
                        + bound.op().name() + "\", which bounds it. Sample both in the guide, or neither.");
            }
        }
    }

    @Override
    Start start(
            SvrgGradientEstimator gradientEstimator,
            Supplier<PilotFit> pilot,
            int iterations,
            UniformRandomProvider random) {
        ConditionalDensity density =
                remaining.createDensity(gradientEstimator, site -> !site.isPointEstimate() && !trace.has(site.name()));
        FixedDrawStart start = new FixedDrawStart(density, new GuideGraph(trace, parameters, density), random);
        start.optimize(iterations, random);
        CustomFactor custom = start.getCustomFactor();
        // The correlations of the remaining sites are those given one draw of the custom ones.
        if (density.getSize() > 0) {
            custom.drawOnAllRows(random);
        }
        NormalApproximation normal = remaining.createNormal(density, start.getMeans(), start.getSds(), random);
        String automaticSites = FactorGraph.quoteNames(
                density.getUnknowns().stream().map(UnconstrainedParameter::site).toList());
        return new Start(
                new ProductApproximation(normal, custom, random),
                "from the initial values of the guide's parameters"
                        + (automaticSites.isEmpty() ? "" : ", with a " + remaining + " guide for " + automaticSites),
                List.of());
    }

    @Override
    public String toString() {
        return "written";
    }
}
