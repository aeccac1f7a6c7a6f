package parallax.comparison;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.internal.transform.Selection;
import parallax.internal.local.LocalEstimate;
import parallax.internal.local.LocalPosterior;
import parallax.internal.local.PointwiseLikelihood;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.internal.Vectors;
import parallax.posterior.ChainRun;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Scores the rows of a posterior a slice at a time, as the draws of all of them may not fit in memory. */
final class Scoring {
    static final int CELLS_AT_ONCE = 1 << 22;

    private Scoring() {}

    static Elpd of(Elpd.Method method, Posterior posterior, ModelStructure structure) {
        return of(method, posterior, structure, Math.max(1, CELLS_AT_ONCE / posterior.drawCount()));
    }

    static Elpd of(Elpd.Method method, Posterior posterior, ModelStructure structure, int rowsAtOnce) {
        boolean inSample = method != Elpd.Method.HELD_OUT;
        if (inSample && !posterior.hasSeenItsData()) {
            throw new BadInputException(
                    method + " corrects for having seen the rows, and these draws have not seen them."
                            + " Fit the model to them, or score them with Elpd.heldOut.");
        } else if (inSample && posterior.drawCount() < 2) {
            throw new BadInputException(method + " needs many draws, and the posterior has one.");
        }
        LocalEstimate likelihood = PointwiseLikelihood.of(structure, inSample);
        Expr all = likelihood.values().get(0);
        Shape rows = all.shape();
        int chains = posterior.run() instanceof ChainRun ? posterior.chains() : 0;
        List<RowScore> scores = new ArrayList<>();
        boolean varies = false;
        while (scores.size() < rows.size()) {
            int first = scores.size();
            Dim slice = Dim.of("slice of rows", Math.min(rowsAtOnce, rows.size() - first));
            // The posterior keeps draws that are costly, for an export to use too.
            Draws draws = inSample && slice.size() == rows.size() && LocalPosterior.isIterative(List.of(all))
                    ? posterior.logLikelihood()
                    : posterior.draws(
                            rows.isScalar()
                                    ? all
                                    : Selection.take(List.of(all), rows.get(0), Indexing.ramp(first, 1, slice))
                                            .get(0));
            for (int row = 0; row < slice.size(); row++) {
                double[] values = draws.cell(row);
                // A held-out row may be impossible under some of the draws.
                if (!Double.isFinite(inSample ? Vectors.maxAbs(values) : Vectors.logSumExp(values))) {
                    throw new BadInputException("The log-likelihood of row " + rows.labelOf(first + row)
                            + " is not finite in" + " some draws, so " + method
                            + " cannot score it. Is it impossible under those draws?");
                }
                varies = varies || Arrays.stream(values).anyMatch(value -> value != values[0]);
            }
            scores.addAll(IntStream.range(0, slice.size())
                    .parallel()
                    .mapToObj(row -> switch (method) {
                        case LOO -> RowScore.loo(draws.cell(row), chains);
                        case WAIC -> RowScore.waic(draws.cell(row));
                        case HELD_OUT, LFO -> RowScore.heldOut(draws.cell(row));
                    })
                    .toList());
        }
        List<String> warnings = new ArrayList<>();
        posterior.trace().sites(Site.Observed.class).stream()
                .flatMap(site -> structure.getPlates(site).checkRows().stream())
                .findFirst()
                .ifPresent(warnings::add);
        if (!warnings.containsAll(posterior.warnings())) {
            warnings.add("The fit has warnings of its own, and " + method + " is no better than its draws.");
        }
        warnings.addAll(LocalEstimate.checkFailures(
                likelihood.failures(),
                posterior.drawCount(),
                (values, every, visitor) -> posterior.forEachDraw(
                        values,
                        values.stream().map(Expr::shape).toList(),
                        every,
                        (draw, cells) -> visitor.accept(cells))));
        if (inSample && !varies) {
            warnings.add(
                    "The log-likelihood is the same in every draw, so nothing is charged for fitting. If the draws are"
                            + " a mode, fit with Nuts instead.");
        }
        Set<Dim> columns = structure.getData().stream()
                .flatMap(site -> structure.getPlates(site).dims().stream().skip(1))
                .collect(Collectors.toUnmodifiableSet());
        return new Elpd(
                method, rows, scores, posterior.drawCount(), warnings, computeFingerprint(posterior.trace()), columns);
    }

    /** A sum over the observed values in the data's units, which depends on neither their order nor, beyond rounding, their scaling. */
    static double computeFingerprint(Trace trace) {
        return trace.sites(Site.Observed.class).stream()
                .map(site -> trace.units(site.name()).toData(site.value()).onlyWhere(site.present()))
                .filter(Expr::isConstant)
                .flatMapToDouble(data -> Arrays.stream(data.value().toArray()))
                .map(value -> Math.abs(value) + value / 2)
                .sum();
    }
}
