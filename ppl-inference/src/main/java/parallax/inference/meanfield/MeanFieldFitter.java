package parallax.inference.meanfield;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import parallax.BadInputException;
import parallax.Progress;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.Setting;
import parallax.inference.internal.Settings;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Compression;
import parallax.inference.meanfield.internal.elbo.ConstantFolding;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.inference.meanfield.internal.elbo.MemoryEstimate;
import parallax.inference.meanfield.internal.elbo.RestrictedRows;
import parallax.inference.meanfield.internal.formulation.Formulation;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.inference.meanfield.internal.move.BilinearProduct;
import parallax.inference.meanfield.internal.move.FactorProduct;
import parallax.inference.meanfield.internal.move.InitialValues;
import parallax.inference.meanfield.internal.subsample.RowSubsamples;
import parallax.internal.structure.ModelStructure;
import parallax.model.Trace;
import parallax.numerics.RandomStreams;
import parallax.posterior.DrawSource;
import parallax.posterior.Posterior;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/** One fit from trace to posterior: the analysis, the starts, and the way back to the model's own rows and factors. */
final class MeanFieldFitter {
    /** A fit under {@link CompletePooling} that takes longer is given up. */
    private static final int MAX_POOLED_SWEEPS = 30;

    private final Trace trace;
    private final Settings settings;
    private final ModelStructure structure;
    private final Formulation formulation;
    private final InitialValues initialValues;
    private final List<FactorProduct> products;
    private final ConstantFolding folding;
    private final Elbo asWritten;
    private final Elbo onRows;
    private final List<Explanation.Note> notes = new ArrayList<>();
    private final List<Explanation.Decision> decisions = new ArrayList<>();

    private final List<RestrictedRows> restrictions = new ArrayList<>();

    MeanFieldFitter(Trace trace, Settings settings) {
        this.trace = trace;
        this.settings = settings;
        structure = ModelStructure.of(trace);
        formulation = Formulation.of(structure);

        trace.residualFractions().forEach((row, fraction) -> restrictions.add(new RestrictedRows(row, fraction)));
        asWritten = formulation.createElbo(this::repeated);
        products = FactorProduct.findAll(asWritten, BilinearProduct.in(asWritten, structure));
        folding =
                new ConstantFolding(products.stream().map(FactorProduct::whole).collect(Collectors.toSet()));
        onRows = folding.apply(asWritten);
        initialValues = new InitialValues(trace, formulation, onRows.nodes(), settings.get(Setting.INIT_STRATEGY));
    }

    private Elbo repeated(Elbo once) {
        Elbo elbo = once;
        for (Map.Entry<Dim, Double> total : trace.standIns().entrySet()) {
            Dim dim = total.getKey();
            if (once.nodes().stream().anyMatch(node -> node.block().contains(dim))) {
                throw new BadInputException("The positions of \"" + dim.name()
                        + "\" depend on each other, so they cannot stand for other rows.");
            }
            elbo = elbo.repeating(dim, total.getValue() / dim.size());
        }
        for (RestrictedRows restriction : restrictions) {
            elbo = restriction.apply(elbo);
        }
        return elbo;
    }

    Posterior run(ConvergenceProgress progress) {
        try {
            return fit(progress);
        } catch (BadInputException failure) {
            // Such a constant spoils the first node that is updated, which need not be near it.
            throw trace.findNonFiniteConstant(Map.of())
                    .map(cause -> new BadInputException(cause, failure))
                    .orElse(failure);
        }
    }

    private Posterior fit(ConvergenceProgress progress) {
        Compression.Compressed compressed = compress();
        Elbo elbo = compressed.elbo();
        Optional<RowSubsamples> found = findSubsamples(elbo);
        // The subsamples settle the factors, for whose sake the tolerance is otherwise tightened.
        StoppingRule stoppingRule =
                found.isPresent() ? new StoppingRule(settings.get(MeanField.TOLERANCE), 1) : createStoppingRule();
        MultiStart.Result result = found.map(subsamples -> new SubsampledFit(
                                subsamples, asWritten, folding, products, initialValues, settings)
                        .run(stoppingRule, progress))
                .orElseGet(() -> fitAllRows(elbo, stoppingRule, progress));
        CoordinateAscent best = result.ascent();
        AscentState state = best.state();
        decisions.addAll(0, result.decisions());
        explainJointFactors();
        stoppingRule.explainOverride(state.value()).ifPresent(decisions::add);
        double[] values = best.trace();
        VariationalPosterior approximation = compressed.onOwnRows().apply(state.approximation());
        for (RestrictedRows restriction : restrictions) {
            approximation = restriction.restore(onRows, approximation);
        }
        SiteMarginals marginals = new SiteMarginals(trace, formulation, onRows, products, state.kept(), approximation);
        List<String> warnings = new FitWarnings(trace, settings).listAll(best, marginals.getMoments());
        MeanFieldRun run = new MeanFieldRun(
                settings.byName(),
                new Explanation(notes, decisions),
                warnings,
                Tensor.of(values, Dim.of("sweep", values.length)),
                state.value(),
                best.converged(),
                state.kept());
        DrawSource source = DrawSource.of(1, settings.get(Setting.DRAWS), settings.get(Setting.SEED));
        return Posterior.of(
                        trace,
                        source,
                        marginals.getDraws(),
                        marginals.getDraws().keySet(),
                        run)
                .knowing(marginals.getMoments());
    }

    private Optional<RowSubsamples> findSubsamples(Elbo elbo) {
        boolean applies = elbo.equals(onRows)
                && initialValues.getStrategy().kind() == InitStrategy.Kind.PILOT
                && Heuristic.SUBSAMPLE_START.isEnabled();
        return applies
                ? RowSubsamples.find(asWritten, RandomStreams.of(settings.get(Setting.SEED), -1))
                        .filter(subsamples -> !initialValues.spans(subsamples.row()))
                : Optional.empty();
    }

    private MultiStart.Result fitAllRows(Elbo elbo, StoppingRule stoppingRule, ConvergenceProgress progress) {
        MemoryEstimate.require(elbo);
        return fitCompletelyPooled(elbo, stoppingRule)
                .orElseGet(() -> new MultiStart(elbo, products, initialValues, settings, stoppingRule).run(progress));
    }

    private Optional<MultiStart.Result> fitCompletelyPooled(Elbo elbo, StoppingRule stoppingRule) {
        boolean applies = elbo.equals(onRows)
                && settings.get(Setting.REWRITES).contains(Rewrite.COMPRESS)
                && initialValues.getStrategy().equals(InitStrategy.pilot())
                && Heuristic.COMPLETE_POOLING.isEnabled();
        CompletePooling pooling = applies ? CompletePooling.find(elbo, folding).orElse(null) : null;
        if (pooling == null) {
            return Optional.empty();
        }
        int maxSweeps = settings.get(MeanField.MAX_SWEEPS);
        Settings limited = settings.with(MeanField.MAX_SWEEPS, Math.min(maxSweeps, MAX_POOLED_SWEEPS));
        MultiStart.Result result = new MultiStart(
                        pooling.compressed().elbo(), products, initialValues, limited, stoppingRule)
                .run(new ConvergenceProgress(Progress.NONE, 1));
        CoordinateAscent ascent = result.ascent();
        Optional<AscentState> lifted = ascent.converged()
                ? pooling.lift(
                        ascent.state(),
                        AscentState.select(elbo, products, ascent.state().kept()))
                : Optional.empty();
        String tied = "the cells of "
                + pooling.tied().stream().map(node -> '"' + node.name() + '"').collect(Collectors.joining(", "))
                + " tied";
        decisions.add(new Explanation.Decision(
                "maxSweeps",
                "does not count up to " + limited.get(MeanField.MAX_SWEEPS) + " sweeps with " + tied
                        + ", whose result was " + (lifted.isPresent() ? "refined" : "discarded")));
        lifted.ifPresent(state -> {
            ascent.refine(state, maxSweeps);
            notes.add(new Explanation.Note(
                    Rewrite.COMPRESS, true, "found the factors with " + tied + " and their dimensions compressed"));
        });
        return lifted.map(state -> result);
    }

    private void explainJointFactors() {
        for (Node node : onRows.nodes(JointFamily.class)) {
            decisions.add(
                    new Explanation.Decision("approximation", ((JointFamily) node.family()).describe(node, onRows)));
        }
    }

    private StoppingRule createStoppingRule() {
        double rowCount = structure.getData().stream()
                .flatMap(site -> structure.getPlates(site).rows().dims().stream())
                .mapToDouble(dim -> trace.standIns().getOrDefault(dim, (double) dim.size()))
                .max()
                .orElse(1);
        return new StoppingRule(settings.get(MeanField.TOLERANCE), rowCount);
    }

    /** Any dimension of the data may be compressed; only for the longest does a note say why it was not. */
    private Compression.Compressed compress() {
        Compression.Compressed compressed = Compression.Compressed.of(onRows);
        for (Dim row : listPlates()) {
            Elbo elbo = compressed.elbo();
            String rows = "the " + row.size() + " rows along \"" + row.name() + "\"";
            if (elbo.terms().stream()
                    .flatMap(term -> term.uses().stream())
                    .flatMap(use -> use.axes().stream())
                    .noneMatch(axis -> axis.dim().equals(row))) {
                notes.add(new Explanation.Note(Rewrite.COMPRESS, true, "summed " + rows + " once, into their moments"));
                continue;
            }
            Compression compression = new Compression(elbo, row);
            Optional<String> reason = settings.get(Setting.REWRITES).contains(Rewrite.COMPRESS)
                    ? initialValues.spans(row)
                            ? Optional.of("they have initial values")
                            : compression.findInapplicableReason()
                    : Optional.of("it is switched off");
            if (reason.isEmpty()) {
                compressed = compressed.andThen(compression.apply());
                notes.add(new Explanation.Note(
                        Rewrite.COMPRESS,
                        true,
                        "replaced " + rows + " by " + compressed.rows() + " with the same moments"));
            } else if (notes.isEmpty()) {
                notes.add(new Explanation.Note(Rewrite.COMPRESS, false, rows + " stay, because " + reason.get()));
            }
        }
        return compressed;
    }

    /** The plates of the data, longest first. */
    private List<Dim> listPlates() {
        return structure.getData().stream()
                .flatMap(site -> structure.getPlates(site).dims().stream())
                .distinct()
                .filter(dim -> dim.size() > 0)
                .sorted(Comparator.comparingInt(Dim::size).reversed())
                .toList();
    }
}
