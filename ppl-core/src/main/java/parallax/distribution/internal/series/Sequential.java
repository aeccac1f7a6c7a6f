package parallax.distribution.internal.series;

import java.util.List;
import java.util.Map;
import parallax.distribution.Distribution;
import parallax.distribution.Noise;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.distribution.internal.Composite;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.graph.internal.transform.Recurrences;
import parallax.tensor.Shape;

/**
 * The joint distribution of all steps of a latent site inside a scan, where each step depends on earlier ones. Time is part of its
 * event, so nothing takes the steps to be independent.
 *
 * @param step the distribution of each step, in terms of the earlier steps of {@code value} and of other sites
 * @param value the site's variable
 * @param timeDims the dimensions of the enclosing scans
 */
public record Sequential(Distribution step, Expr value, Shape timeDims) implements Distribution, Composite {
    @Override
    public Support support() {
        return step.support();
    }

    /** They have no role: a location that depends on the site itself is no start for it. */
    @Override
    public List<Parameter> parameters() {
        return step.parameters().stream()
                .map(own -> new Parameter(own.name(), own.value(), own.domain(), Parameter.Role.SHAPE, 0))
                .toList();
    }

    @Override
    public Shape eventShape() {
        return timeDims.with(step.eventShape());
    }

    @Override
    public Shape batchShape() {
        return step.batchShape().without(timeDims);
    }

    @Override
    public Expr logDensity(Expr x) {
        return sumSteps(step.logDensity(value), x);
    }

    @Override
    public Expr exponentialFamilyLogDensity(Expr x) {
        return sumSteps(step.exponentialFamilyLogDensity(value), x);
    }

    private Expr sumSteps(Expr byStep, Expr x) {
        return Graphs.substitute(Reduce.total(byStep, timeDims), Map.of(value, x.expand(eventShape())));
    }

    @Override
    public Expr draw(Noise noise) {
        return drawMissing(noise, Expr.of(0), Expr.of(0));
    }

    /** A forecast: the missing steps must follow all those that are present. */
    @Override
    public Expr drawMissing(Noise noise, Expr x, Expr present) {
        return Recurrences.resolve(List.of(value), Map.of(value, Expr.where(present, x, step.draw(noise))))
                .get(0);
    }

    @Override
    public boolean isNormalised() {
        return step.isNormalised();
    }

    @Override
    public String name() {
        return "sequential " + step.name();
    }

    @Override
    public List<Object> components() {
        return List.of(step, value, timeDims);
    }
}
