package parallax.inference.meanfield.internal.formulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import parallax.distribution.Parameter;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.inference.internal.conjugacy.LogJoint;
import parallax.inference.internal.conjugacy.Substitutions;
import parallax.inference.internal.family.Node;
import parallax.inference.meanfield.internal.elbo.AuxiliaryFamily;
import parallax.inference.meanfield.internal.quadrature.CellDensity;
import parallax.inference.meanfield.internal.quadrature.QuadratureFamily;
import parallax.internal.structure.UnsupportedModelException;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Shape;

/** The quadratic that stands in for the density of one site, with the variables of its coefficients. */
final class Surrogate {
    /** With more, varying one at a time would miss too much of how they interact. */
    private static final int MAX_PREDICTORS = 3;

    private final Site site;
    private final CellDensity density;
    private final List<Coefficients> coefficients = new ArrayList<>();

    private record Coefficients(Expr predictor, Expr shift, Expr curvature, QuadratureFamily.Role role) {}

    /**
     * @param logJacobian that of the site's own coordinates
     * @param rewrite puts an expression in terms of the {@code random} variables and the point estimates
     */
    Surrogate(Trace trace, SymbolicDensity symbolic, Expr logJacobian, UnaryOperator<Expr> rewrite, Set<Expr> random) {
        site = symbolic.site();
        Map<Expr, Expr> constrained = new HashMap<>();
        Map<Expr, Expr> unconstrained = new HashMap<>();
        for (Site.Latent estimate : trace.sites(Site.Latent.class)) {
            if (estimate.isPointEstimate()) {
                SiteCoordinates own = QuadratureSites.unconstrain(estimate).orElse(SiteCoordinates.of(estimate));
                constrained.put(estimate.value(), own.value());
                unconstrained.put(own.variable(), own.inverse());
            }
        }
        UnaryOperator<Expr> prepare = value -> Graphs.transform(
                        List.of(Graphs.substitute(rewrite.apply(value), constrained)), GatherPushdown::apply)
                .get(0);
        Expr logDensity = prepare.apply(removeSums(symbolic.logDensity())).plus(logJacobian);
        PredictorFinder finder = new PredictorFinder(
                logDensity, random, unconstrained.keySet(), symbolic.data().keySet());
        List<Expr> predictors = finder.findPredictors()
                .filter(found -> found.size() <= MAX_PREDICTORS)
                .orElseThrow(() -> createRefusal(
                        site,
                        "it is no cellwise function of up to " + MAX_PREDICTORS
                                + " independent sums and products of continuous unknowns"));
        Expr weight = site instanceof Site.Random own ? own.scale() : Expr.of(1);
        weight = site instanceof Site.Observed observed ? weight.times(observed.present()) : weight;
        Shape batch = site instanceof Site.Random own
                ? site.shape().without(own.distribution().eventShape())
                : site.shape();
        Shape all = batch.with(logDensity.shape());
        Shape shape = site.shape().sharedWith(all).with(all);
        if (!weight.isConstant() || !shape.containsAll(weight.shape())) {
            throw createRefusal(site, "its mask or its scale depends on an unknown, or varies within an event");
        }
        Map<Expr, Expr> placeholders = new LinkedHashMap<>();
        for (Expr predictor : predictors) {
            Shape own = shape.sharedWith(predictor.shape());
            placeholders.put(predictor, Expr.variable("predictor", own));
            coefficients.add(new Coefficients(
                    Graphs.substitute(predictor, unconstrained),
                    Expr.variable("shift", own),
                    Expr.variable("curvature", own),
                    finder.isFixed(predictor) ? QuadratureFamily.Role.FIXED : findRole(predictor, prepare)));
        }
        density = new CellDensity(
                shape,
                Graphs.substitute(logDensity, placeholders),
                List.copyOf(placeholders.values()),
                symbolic.data(),
                weight);
    }

    /** The steps of a series are cells like any other. */
    private static Expr removeSums(Expr logDensity) {
        return logDensity.op() instanceof Reduce reduce && reduce.kind() == Reduce.Kind.SUM
                ? removeSums(logDensity.arg(0))
                : logDensity;
    }

    private QuadratureFamily.Role findRole(Expr predictor, UnaryOperator<Expr> prepare) {
        if (coefficients.isEmpty()) {
            return QuadratureFamily.Role.PRIMARY;
        }
        boolean isScale = site instanceof Site.Observed observed
                && observed.distribution().parameters().stream()
                        .filter(parameter -> parameter.role() == Parameter.Role.SCALE)
                        .anyMatch(parameter -> Graphs.variables(List.of(prepare.apply(parameter.value())))
                                .containsAll(Graphs.variables(List.of(predictor))));
        return isScale ? QuadratureFamily.Role.SCALE : QuadratureFamily.Role.OTHER;
    }

    static UnsupportedModelException createRefusal(Site site, String reason) {
        return new UnsupportedModelException("No closed-form or natural-gradient update for \"" + site.name() + "\": "
                + reason + ". Fit with `Svi` or `Nuts`.");
    }

    Site getSite() {
        return site;
    }

    List<Substitutions.Variable> listVariables() {
        return coefficients.stream()
                .flatMap(own -> Stream.of(own.shift, own.curvature))
                .map(variable -> new Substitutions.Variable(variable, site.name(), new AuxiliaryFamily(), Shape.SCALAR))
                .toList();
    }

    List<Expr> listTerms() {
        return coefficients.stream()
                .flatMap(own -> Stream.of(
                        own.shift.times(own.predictor),
                        own.curvature.times(own.predictor.square()).times(-0.5)))
                .toList();
    }

    /** The node that updates all of the coefficients. */
    Node createOwner(LogJoint joint) {
        List<QuadratureFamily.Predictor> predictors = coefficients.stream()
                .map(own ->
                        new QuadratureFamily.Predictor(joint.nodeOf(own.shift), joint.nodeOf(own.curvature), own.role))
                .toList();
        Node first = joint.nodes().get(predictors.get(0).shiftId());
        return new Node(
                first.id(),
                first.name(),
                new QuadratureFamily(site.name(), density, predictors),
                first.plates(),
                first.block(),
                1);
    }
}
