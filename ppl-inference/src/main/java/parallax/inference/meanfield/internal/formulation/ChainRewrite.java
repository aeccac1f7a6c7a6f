package parallax.inference.meanfield.internal.formulation;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Op;
import parallax.graph.Scan;
import parallax.internal.structure.AffineForm;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Finds the Gaussian latents that a density takes at earlier steps, and writes each in terms of a window: its latest values along a further
 * dimension, the lag. Every product of steps then lies within one block. The innovations of a linear scan are first replaced by its states.
 */
final class ChainRewrite {
    /** A window takes memory in the square of its length. */
    private static final int MAX_LAG = 24;

    private final Map<Site.Latent, SiteCoordinates> innovations = new LinkedHashMap<>();
    private final Map<Site, Expr> logJacobians = new HashMap<>();

    /** The states that replace each scan, at all of its boundaries. */
    private final Map<Op, History> histories = new HashMap<>();

    private final Map<Site.Latent, Chain> chains = new LinkedHashMap<>();

    /** The variable of a chain's steps, and that of its window, whose last dimension is the lag. */
    record Chain(Expr steps, Dim time, Expr window) {
        Dim getLag() {
            return window.shape().get(window.shape().rank() - 1);
        }
    }

    private record History(Dim time, Expr states, Expr initial) {
        Expr take(Expr boundaries) {
            return Expr.where(boundaries, states.take(time, boundaries.minus(1).max(0)), initial);
        }
    }

    /** Only the {@code candidates} may become chains. */
    ChainRewrite(List<Site.Latent> candidates, List<Expr> densities) {
        for (Expr node : Graphs.inOrder(densities)) {
            if (node.op() instanceof Scan scan && !scan.backwards() && !histories.containsKey(scan)) {
                for (Site.Latent site : candidates) {
                    if (!innovations.containsKey(site) && replaceInnovations(node, scan, site)) {
                        break;
                    }
                }
            }
        }
        List<Expr> nodes =
                Graphs.inOrder(densities.stream().map(this::exposeLags).toList());
        for (Site.Latent site : candidates) {
            Expr steps = getCoordinates(site).variable();
            List<Expr> lags = nodes.stream()
                    .filter(node -> findLags(node) != null && node.arg(0).equals(steps))
                    .toList();
            int maxLag = lags.stream()
                    .mapToInt(node -> (int) Vectors.maxAbs(
                            Objects.requireNonNull(findLags(node)).value().toArray()))
                    .max()
                    .orElse(0);
            if (maxLag > 0 && lags.stream().map(Expr::op).distinct().count() == 1) {
                Expr window = Expr.variable(site.name(), steps.shape().with(Dim.of(site.name() + " lag", maxLag + 1)));
                chains.put(site, new Chain(steps, lags.get(0).op().actsOn().get(0), window));
            }
        }
    }

    Map<Site.Latent, Chain> getChains() {
        return chains;
    }

    /** The sites that are chains, or the innovations of a scan. */
    Set<Site.Latent> listSites() {
        Set<Site.Latent> sites = new LinkedHashSet<>(chains.keySet());
        sites.addAll(innovations.keySet());
        return sites;
    }

    /** The states of a site of innovations, and otherwise the site itself. */
    SiteCoordinates getCoordinates(Site.Latent site) {
        return innovations.getOrDefault(site, SiteCoordinates.of(site));
    }

    /** For each cell of a site, in terms of the windows. */
    Expr getLogJacobian(Site site) {
        return apply(logJacobians.getOrDefault(site, Expr.of(0)));
    }

    /** If each step adds a multiple of one cell of {@code site}, that cell is the step's residual over the multiple. */
    private boolean replaceInnovations(Expr history, Scan scan, Site.Latent site) {
        Dim time = scan.time();
        if (!site.shape().hasSameDims(scan.state().shape().with(time))) {
            return false;
        }
        Expr states = Expr.variable(site.name() + " states", site.shape());
        Expr next =
                Graphs.substitute(scan.body(), scan.bind(Indexing.lag(states, time, history.arg(0)), history.args()));
        AffineForm form = AffineForm.of(next, site.value());
        if (!form.terms().equals(Set.of(site.value()))
                || !form.nodes().stream()
                        .allMatch(node -> node.equals(site.value()) || node.op() instanceof Elementwise)) {
            return false;
        }
        Expr multiple = form.rebuild(Map.of(site.value(), Expr.of(1)), offset -> Expr.of(0), site.shape());
        if (multiple.isConstant() && multiple.value().find(cell -> cell == 0) >= 0) {
            return false;
        }
        Expr offset = form.rebuild(Map.of(), UnaryOperator.identity(), site.shape());
        innovations.put(
                site,
                new SiteCoordinates(
                        states, states.minus(offset).dividedBy(multiple), history.slice(scan.boundaries(), 1, time)));
        logJacobians.put(site, multiple.pow(-2).log().times(0.5).expand(site.shape()));
        histories.put(scan, new History(time, states, history.arg(0)));
        return true;
    }

    /** How many steps back a node takes its source at each step, if it does so along one dimension and within {@link #MAX_LAG}. */
    private static @Nullable Expr findLags(Expr node) {
        if (!(node.op() instanceof Gather gather)
                || gather.dims().rank() != 1
                || !node.arg(1).isConstant()
                || !node.arg(1).shape().equals(gather.dims())) {
            return null;
        }
        Expr lags = Expr.index(gather.dims().get(0)).minus(node.arg(1));
        return lags.value().find(lag -> lag < 0 || lag > MAX_LAG) < 0 ? lags : null;
    }

    /** The same value in terms of states, with each lag applied directly to a variable where it can be. */
    private Expr exposeLags(Expr value) {
        Map<Expr, Expr> definitions = new HashMap<>();
        innovations.forEach((site, own) -> definitions.put(site.value(), own.value()));
        return Graphs.transform(List.of(value), node -> {
                    Expr definition = definitions.containsKey(node) ? definitions.get(node) : findStates(node);
                    if (definition != null) {
                        return exposeLags(definition);
                    }
                    return findLags(node) == null ? node : GatherPushdown.apply(node);
                })
                .get(0);
    }

    /** The states that a node takes from a scan whose innovations were replaced, if it does. */
    private @Nullable Expr findStates(Expr node) {
        if (node.op() instanceof Gather gather
                && node.arg(0).op() instanceof Scan scan
                && gather.dims().equals(Shape.of(scan.boundaries()))
                && node.arg(1).isConstant()) {
            History history = histories.get(scan);
            return history == null ? null : history.take(node.arg(1));
        }
        return null;
    }

    /** The same value in terms of the windows. */
    Expr apply(Expr value) {
        if (chains.isEmpty() && innovations.isEmpty()) {
            return value;
        }
        Expr exposed = exposeLags(value);
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Chain chain : chains.values()) {
            Expr current = chain.window.at(chain.getLag(), 0);
            replacements.put(chain.steps, current);
            for (Expr node : Graphs.inOrder(List.of(exposed))) {
                Expr lags = node.args().contains(chain.steps) ? findLags(node) : null;
                if (lags != null) {
                    replacements.put(
                            node,
                            lags.value().find(lag -> lag != 0) < 0 ? current : chain.window.take(chain.getLag(), lags));
                }
            }
        }
        return Graphs.substitute(exposed, replacements);
    }
}
