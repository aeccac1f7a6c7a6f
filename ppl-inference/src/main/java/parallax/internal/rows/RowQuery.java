package parallax.internal.rows;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import parallax.distribution.MeanAndVariance;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.local.LocalEstimate;
import parallax.internal.local.LocalPosterior;
import parallax.internal.structure.FactorStructure;
import parallax.internal.structure.SiteDraws;
import parallax.model.Site;
import parallax.model.Units;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * What a {@link RowProgram} computes for one set of parameters.
 *
 * @param table the index of the table that it is about, or {@link #NO_TABLE}
 */
record RowQuery(Kind kind, int table) {
    static final int NO_TABLE = -1;

    /** The replicates of a cell for each draw of its row's latents, which costs far more. */
    static final int REPLICATES_PER_RUN = 10;

    static final Dim REPLICATE = Dim.of("replicate", REPLICATES_PER_RUN);

    /** Scores come from one run, and other results average the errors of many. */
    private static final int POINTS_FOR_SCORES = 96;

    private static final int POINTS_PER_DRAW = 16;

    enum Kind {
        /** The mean of the scores, and 1 for each row whose integral is unreliable. */
        SCORES,
        /** The log marginal density. */
        LOG_DENSITY,
        /** For each cell, the expectations of its mean, of the square of that, and of its variance. */
        MOMENTS,
        /** Draws of each cell, side by side. */
        REPLICATES
    }

    RowProgram compile(RowModel.Instance instance) {
        Expr seed = Expr.variable("seed", Shape.SCALAR);
        return new RowProgram(instance, seed, buildOutputs(instance.template(), seed));
    }

    List<Expr> buildOutputs(RowTemplate template, Expr seed) {

        LocalPosterior posterior = LocalPosterior.of(template.trace(), template.findLocalLatents());
        LocalPosterior seeded = posterior.withSeed(seed).withPointCount(POINTS_PER_DRAW);
        return switch (kind) {
            case SCORES -> buildScores(template, posterior.withPointCount(POINTS_FOR_SCORES));
            case LOG_DENSITY -> List.of(buildLogDensity(template, seeded));
            case MOMENTS -> buildMoments(template, seeded);
            case REPLICATES -> List.of(buildReplicates(template, seeded));
        };
    }

    private static List<Expr> buildScores(RowTemplate template, LocalPosterior posterior) {
        List<Site.Observed> sites =
                template.tables().stream().map(RowTemplate.Table::site).toList();
        Expr scores = FactorStructure.find(template.trace(), template.row(), sites)
                .orElseThrow()
                .scores();
        LocalEstimate estimate = posterior.computeExpectations(List.of(scores));
        Expr failures = Expr.fill(0, Shape.of(template.row()));
        for (Expr failure : estimate.failures()) {
            failures = failures.plus(failure.sum(failure.shape().without(template.row())));
        }
        return List.of(estimate.values().get(0), failures);
    }

    private static Expr buildLogDensity(RowTemplate template, LocalPosterior posterior) {
        Expr density = posterior.computeLogMarginal(template.row()).values().get(0);
        for (RowTemplate.Table table : template.tables()) {
            Expr logScale = template.trace().units(table.site().name()).scale().log();
            density = density.minus(table.present().times(logScale).sum(table.feature()));
        }
        return density;
    }

    private List<Expr> buildMoments(RowTemplate template, LocalPosterior posterior) {
        Site.Observed site = template.tables().get(table).site();
        Units units = template.trace().units(site.name());
        MeanAndVariance moments = site.distribution().meanAndVariance().orElseThrow();
        Expr mean = units.toData(moments.mean());
        return posterior
                .computeExpectations(List.of(
                        mean,
                        mean.square(),
                        moments.variance().times(units.scale().square())))
                .values()
                .stream()
                .map(value -> value.expand(site.shape()))
                .toList();
    }

    private Expr buildReplicates(RowTemplate template, LocalPosterior posterior) {
        Site.Observed site = template.tables().get(table).site();
        Shape shape = site.shape().with(REPLICATE);
        Map<Expr, Expr> draws = new HashMap<>();
        Iterator<Expr> values = posterior.draw().values().iterator();
        template.findLocalLatents().forEach(local -> draws.put(local.value(), values.next()));
        Expr draw = Graphs.substitute(SiteDraws.drawMissingCells(site, Noise.of(site.name(), shape)), draws);
        return template.trace().units(site.name()).toData(draw).expand(shape);
    }
}
