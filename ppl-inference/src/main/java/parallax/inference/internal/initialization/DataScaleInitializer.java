package parallax.inference.internal.initialization;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Integers;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Indexing;
import parallax.internal.structure.AffineForm;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.GaussianNoise;
import parallax.tensor.Shape;

/**
 * Starts the locations and scales of data, and those above them in a hierarchy, in that data's units. From near zero, a
 * fit to heavy-tailed data of a very different size can converge to a local optimum where every value is an outlier.
 */
public final class DataScaleInitializer {
    private final FactorGraph joint;
    private final Map<Expr, UnconstrainedParameter> uninitialized = new HashMap<>();
    private final Set<Expr> productsSeen = new HashSet<>();

    /** A queue, since a hierarchy may be too deep for the stack. */
    private final Queue<Runnable> pending = new ArrayDeque<>();

    public DataScaleInitializer(FactorGraph joint) {
        this.joint = joint;
        joint.unknowns().forEach(unknown -> uninitialized.put(unknown.site().value(), unknown));
    }

    /** Returns the variables of the sites on which the data says nothing. */
    public Set<Expr> initialize() {
        for (Site.Observed data : joint.trace().sites(Site.Observed.class)) {
            estimateLocationScale(data).ifPresent(locationScale -> initializeParameters(data, locationScale));
        }
        while (!pending.isEmpty()) {
            pending.remove().run();
        }
        return uninitialized.keySet();
    }

    /**
     * The location and scale of the data less the known part of its location, for each cell that has an unknown scale
     * of its own.
     */
    private static Optional<LocationScaleEstimate> estimateLocationScale(Site.Observed data) {
        if (data.shape().isScalar()
                || !data.value().isConstant()
                || !data.present().isConstant()
                || data.distribution().support() instanceof Integers) {
            return Optional.empty();
        }
        Shape along = Expr.spanOf(scales(data).stream()
                .map(Parameter::value)
                .filter(scale -> !scale.isConstant())
                .toList());
        LocationScaleEstimate.Distance distance =
                GaussianNoise.meanOf(data.distribution()).isPresent()
                        ? LocationScaleEstimate.Distance.ROOT_MEAN_SQUARE
                        : LocationScaleEstimate.Distance.MEDIAN;
        return ModelStructure.findLocation(data).map(location -> {
            Expr rest = data.value().minus(sumKnownOffsets(location, data.shape()));
            return LocationScaleEstimate.of(Expr.where(data.present(), rest, Expr.of(Double.NaN)), along, distance);
        });
    }

    /** The sum of the known summands of a location that lie within these dimensions. */
    private static Expr sumKnownOffsets(Expr location, Shape within) {
        return AffineForm.findSummands(location).entrySet().stream()
                .filter(part -> part.getKey().isConstant()
                        && within.containsAll(part.getKey().shape()))
                .map(part -> part.getKey().times(part.getValue()))
                .reduce(Expr.of(0), Expr::plus);
    }

    /** Rates, covariances and their factors keep their default starts, which checkpoints of format 1 assume. */
    private static List<Parameter> scales(Site.Random site) {
        return ModelStructure.findScales(site).stream()
                .filter(scale -> scale.domain().eventShape().isScalar() ? scale.power() != -1 : scale.power() < 0)
                .toList();
    }

    private void initializeParameters(Site.Random site, LocationScaleEstimate locationScale) {
        ModelStructure.findLocation(site).ifPresent(location -> initializeLocation(location, locationScale));
        for (Parameter scale : scales(site)) {
            initializeScale(scale.value(), locationScale.spread().pow(scale.power()));
        }
    }

    /** One summand takes the median, and the others lie about zero. */
    private void initializeLocation(Expr location, LocationScaleEstimate locationScale) {
        Map<Expr, Double> factors = AffineForm.findSummands(location);
        List<UnconstrainedParameter> shifts = factors.keySet().stream()
                .filter(uninitialized::containsKey)
                .map(uninitialized::remove)
                .sorted(Comparator.comparing(DataScaleInitializer::hasKnownLocation)
                        .thenComparing(shift -> shift.site().shape().size()))
                .toList();
        for (UnconstrainedParameter shift : shifts) {
            LocationScaleEstimate own = (shift.equals(shifts.get(0)) ? locationScale : locationScale.withZeroLocation())
                    .dividedBy(Expr.of(factors.getOrDefault(shift.site().value(), 1.0)));
            setInitialRange(shift, own);
            pending.add(() -> initializeParameters(shift.site(), own));
        }
        factors.forEach((part, factor) -> {
            if ((part.is(Functions.MULTIPLY) || part.op() instanceof Dot) && productsSeen.add(part)) {
                pending.add(() ->
                        initializeProduct(part, locationScale.withZeroLocation().dividedBy(Expr.of(factor))));
            }
        });
    }

    private static boolean hasKnownLocation(UnconstrainedParameter unknown) {
        return ModelStructure.findLocation(unknown.site()).map(Expr::isConstant).orElse(true);
    }

    /** Covariates times slopes, or a scale times standard values. */
    private void initializeProduct(Expr product, LocationScaleEstimate locationScale) {
        int slopes = AffineForm.findLinearArgument(product, arg -> !arg.isConstant());
        if (slopes >= 0) {
            Expr covariates = product.arg(1 - slopes);
            Shape rows = covariates.shape().sharedWith(product.shape());
            Expr size = covariates.dot(covariates, rows).dividedBy(rows.size()).sqrt();
            initializeLocation(product.arg(slopes), locationScale.dividedBy(Expr.where(size, size, Expr.of(1))));
        } else if (product.is(Functions.MULTIPLY)) {
            product.args().forEach(side -> initializeScale(side, locationScale.spread()));
        }
    }

    private void initializeScale(Expr scale, Expr size) {
        AffineForm.findSummands(scale).forEach((part, factor) -> {
            boolean raised = part.is(Functions.POWER) && part.arg(1).isConstant();
            UnconstrainedParameter unknown = uninitialized.get(raised ? part.arg(0) : part);
            if (unknown != null && !unknown.isPlain()) {
                uninitialized.remove(unknown.site().value());
                Expr value = size.dividedBy(factor).pow(raised ? part.arg(1).reciprocal() : Expr.of(1));
                setInitialRange(unknown, new LocationScaleEstimate(value, value));
            }
        });
    }

    /**
     * Leaves the start as it is where the estimate is near unit scale, or its median is not strictly inside the site's
     * support.
     */
    private void setInitialRange(UnconstrainedParameter unknown, LocationScaleEstimate target) {
        LocationScaleEstimate locationScale = target.averagedTo(unknown.site().shape());
        if (!locationScale.isFarFromUnitScale()
                || !(unknown.site().distribution().support() instanceof Support.Continuous support)) {
            return;
        }
        // The entries of a vector differ, as an ordered one needs.
        Shape event = support.eventShape();
        Expr step = locationScale.spread().times(Indexing.flatIndex(0, event)).dividedBy(event.size());
        Expr middle = locationScale.median().plus(step).expand(unknown.site().shape());
        if (!isEverywhere(support.contains(middle))) {
            return;
        }
        Expr centre = support.unconstrain(middle);
        Expr distance = support.unconstrain(middle.plus(locationScale.spread()).plus(step))
                .minus(centre)
                .abs();
        Expr radius = Expr.where(Support.positive().contains(distance), distance, Expr.of(1));
        if (isEverywhere(Support.real().contains(centre))) {
            joint.update(unknown.startingAt(centre, radius.times(unknown.start().radius())));
        }
    }

    private static boolean isEverywhere(Expr condition) {
        return condition.isConstant() && condition.value().find(cell -> cell != 1) < 0;
    }
}
