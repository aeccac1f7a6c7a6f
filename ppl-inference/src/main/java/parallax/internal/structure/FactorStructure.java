package parallax.internal.structure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Interval;
import parallax.distribution.Normal;
import parallax.distribution.Parameter;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The scores that some tables share, and the loadings by which they enter each table's likelihood. Unlike a {@link BilinearForm},
 * either may be any expression of sites, and the product may lie under any link.
 *
 * @param scores a latent value over rows and factors
 * @param tables one for each of the sites that were analysed
 */
public record FactorStructure(Expr scores, Dim row, Dim factor, List<Table> tables) {
    /**
     * One table.
     *
     * @param predictor the part of its likelihood that is affine in the scores; null if the scores do not enter it
     * @param loadings the coefficients of the scores, over its features and the factors
     */
    public record Table(Site.Observed site, @Nullable Expr predictor, Expr loadings) {}

    /** Finds the scores that enter the most sites. Of values that are affine in each other, it takes the first. */
    public static Optional<FactorStructure> find(Trace trace, Dim row, List<Site.Observed> sites) {
        Set<Expr> locals = trace.sites(Site.Latent.class).stream()
                .map(Site::value)
                .filter(value -> value.shape().contains(row))
                .collect(Collectors.toSet());
        List<Expr> parameters =
                sites.stream().flatMap(site -> listParameters(site).stream()).toList();
        FactorStructure best = null;
        for (Expr candidate : Graphs.dependents(parameters, locals)) {
            Shape others = candidate.shape().without(row);
            if (candidate.shape().contains(row)
                    && others.rank() == 1
                    && sites.stream().noneMatch(site -> site.shape().containsAll(others))) {
                FactorStructure found = findTables(candidate, row, others.get(0), sites);
                if (found != null && (best == null || found.countPredictors() > best.countPredictors())) {
                    best = found;
                }
            }
        }
        return Optional.ofNullable(best);
    }

    /** What multiplies {@code x}, which spans {@code row} and {@code column}, in a value that is affine in it. */
    public static Expr findCoefficients(Expr value, Expr x, Dim row, Dim column) {
        AffineForm form = AffineForm.of(value, x);
        List<Expr> operations = form.nodes().stream()
                .filter(node -> !node.equals(x) && !AffineForm.isSum(node))
                .toList();
        // In a plain product the coefficients keep their identity, so that an engine's exact moments of them apply.
        if (operations.size() == 1
                && operations.get(0).op() instanceof Dot
                && operations.get(0).args().contains(x)
                && form.nodes().stream().noneMatch(node -> node.is(Functions.SUBTRACT))
                && form.nodes().stream()
                        .allMatch(node -> node.args().stream()
                                        .filter(form.nodes()::contains)
                                        .count()
                                <= 1)) {
            return operations.get(0).arg(1 - operations.get(0).args().indexOf(x));
        }
        Dim basis = column.named(column.name() + " basis");
        return form.computeCoefficients(row, basis).rename(basis, column);
    }

    /** Whether the scores are a site with independent standard normal cells. */
    public boolean hasStandardScores(Trace trace) {
        return findSite(trace, scores)
                .filter(site -> site.distribution() instanceof Normal prior
                        && prior.mean().isAll(0)
                        && prior.sd().isAll(1)
                        && site.scale().isAll(1))
                .isPresent();
    }

    /** Whether the scores are a site whose support excludes negative values, so that a factor's sign is not free. */
    public boolean hasNonNegativeScores(Trace trace) {
        return findSite(trace, scores)
                .filter(site -> site.distribution().support() instanceof Interval interval
                        && interval.lower() != null
                        && interval.lower().isAll(0))
                .isPresent();
    }

    /** The prior of a table's loadings. */
    public LoadingStructure analyzeLoadings(Trace trace, Table table) {
        return LoadingStructure.of(trace, table.loadings(), factor);
    }

    /** Whether the loadings of some table have a learnt precision for each factor: automatic relevance determination. */
    public boolean learnsRelevance(Trace trace) {
        return tables.stream().anyMatch(table -> analyzeLoadings(trace, table).learnsRelevance(factor));
    }

    private static Optional<Site.Latent> findSite(Trace trace, Expr value) {
        return trace.sites(Site.Latent.class).stream()
                .filter(site -> site.value().equals(value))
                .findFirst();
    }

    private long countPredictors() {
        return tables.stream().filter(table -> table.predictor() != null).count();
    }

    /** Null if the scores enter a site, but not through a predictor. */
    private static @Nullable FactorStructure findTables(Expr scores, Dim row, Dim factor, List<Site.Observed> sites) {
        List<Table> tables = new ArrayList<>();
        for (Site.Observed site : sites) {
            Shape shape = site.shape().without(row).with(factor);
            Expr predictor = null;
            for (Expr parameter : listParameters(site)) {
                Expr found = findPredictor(parameter, scores, row, site.shape());
                predictor = found == null ? predictor : found;
            }
            if (predictor != null) {
                tables.add(new Table(
                        site,
                        predictor,
                        findCoefficients(predictor, scores, row, factor).expand(shape)));
            } else if (Graphs.dependents(listParameters(site), Set.of(scores)).isEmpty()) {
                tables.add(new Table(site, null, Expr.fill(0, shape)));
            } else {
                return null;
            }
        }
        return new FactorStructure(scores, row, factor, List.copyOf(tables));
    }

    /** The location comes last, so that its predictor prevails. */
    private static List<Expr> listParameters(Site.Observed site) {
        return site.distribution().parameters().stream()
                .sorted(Comparator.comparing(parameter -> parameter.role() == Parameter.Role.LOCATION))
                .map(Parameter::value)
                .toList();
    }

    /** The last node within {@code table} that is affine in the scores, with the same coefficients in every row. */
    private static @Nullable Expr findPredictor(Expr parameter, Expr scores, Dim row, Shape table) {
        Set<Expr> dependents = Graphs.dependents(List.of(parameter), Set.of(scores));
        Set<Expr> affine = new HashSet<>(Set.of(scores));
        Expr predictor = null;
        for (Expr node : dependents) {
            boolean isLinear = AffineForm.isSum(node)
                    || AffineForm.findLinearArgument(node, arg -> arg.shape().contains(row)) >= 0;
            if (isLinear
                    && !node.op().actsOn().contains(row)
                    && node.args().stream().filter(dependents::contains).allMatch(affine::contains)) {
                affine.add(node);
                predictor = table.containsAll(node.shape()) ? node : predictor;
            }
        }
        return predictor;
    }
}
