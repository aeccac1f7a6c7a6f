package parallax.rewrite.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.internal.structure.BilinearForm;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.GaussianRows;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.compress.Compress;
import parallax.rewrite.internal.eliminate.Collapse;
import parallax.rewrite.internal.eliminate.Enumerate;
import parallax.rewrite.internal.eliminate.RestrictedLikelihood;
import parallax.rewrite.internal.gaussian.BlockNonCentre;
import parallax.rewrite.internal.gaussian.SparseCollapse;
import parallax.rewrite.internal.reparameterize.CurvatureForm;
import parallax.rewrite.internal.reparameterize.FixRotation;
import parallax.rewrite.internal.reparameterize.NonCentre;
import parallax.rewrite.internal.reparameterize.Parameterization;
import parallax.rewrite.internal.reparameterize.ParameterizationStore;
import parallax.rewrite.internal.reparameterize.Whiten;
import parallax.tensor.Tensor;

/** Applies the enabled rewrites to a density, in two stages between which its unknowns get their starts. */
public final class RewritePipeline {
    private final FactorGraph joint;
    private final Set<Rewrite> enabled;
    private final ParameterizationStore store;
    private final Function<FactorGraph, Map<Expr, Tensor>> pilot;
    private final List<FactorGraph.Term> asWritten;
    private final ModelStructure structure;
    private final List<Explanation.Note> log = new ArrayList<>();
    private final Map<Site.Latent, Expr> inverses = new HashMap<>();
    private boolean hasDenseRows;

    /** The density must still be as the model states it. {@code pilot} gives a rough estimate of any density's coordinates. */
    public RewritePipeline(
            FactorGraph joint,
            Set<Rewrite> enabled,
            ParameterizationStore store,
            Function<FactorGraph, Map<Expr, Tensor>> pilot) {
        this.pilot = pilot;
        this.joint = joint;
        this.enabled = enabled;
        this.store = store;
        asWritten = joint.terms();
        structure =
                store.isFormatOne() ? ModelStructure.ofDeclaredOrder(joint.trace()) : ModelStructure.of(joint.trace());
        for (Rewrite rewrite : Rewrite.values()) {
            if (!enabled.contains(rewrite)) {
                new RewriteLog(rewrite, log).recordNotApplied("it is switched off");
            }
        }
    }

    private RewritePipeline(RewritePipeline other) {
        joint = other.joint.copy();
        enabled = other.enabled;
        store = other.store.copy();
        pilot = other.pilot;
        asWritten = other.asWritten;
        structure = other.structure;
        log.addAll(other.log);
        inverses.putAll(other.inverses);
        hasDenseRows = other.hasDenseRows;
    }

    /** A pipeline at the same stage, whose further steps leave this one as it is. */
    public RewritePipeline copy() {
        return new RewritePipeline(this);
    }

    /** Eliminates latents and compresses rows, which needs no estimate. */
    public void simplify() {
        Map<FactorGraph.Term, List<GaussianRows>> collapsed = new HashMap<>();
        boolean findsEqualRows = store.usesFeature("equal-rows");
        if (enabled.contains(Rewrite.COLLAPSE)) {
            collapsed.putAll(new Collapse(
                            joint,
                            structure,
                            new RewriteLog(Rewrite.COLLAPSE, log),
                            !store.isFormatOne(),
                            findsEqualRows)
                    .apply());
        }
        new RestrictedLikelihood(joint).apply(collapsed);
        joint.weightPseudoRows();
        if (enabled.contains(Rewrite.WHITEN)) {
            collapsed.putAll(new Whiten(joint, structure, new RewriteLog(Rewrite.WHITEN, log), findsEqualRows)
                    .apply(store.getStartedSites()));
        }
        if (enabled.contains(Rewrite.ENUMERATE)) {
            new Enumerate(joint, new RewriteLog(Rewrite.ENUMERATE, log)).applyToAll();
        }
        if (!joint.trace().standIns().isEmpty()) {
            new RewriteLog(Rewrite.COMPRESS, log).recordNotApplied("the data came as moments");
        } else if (enabled.contains(Rewrite.COMPRESS)) {
            new Compress(joint, structure, new RewriteLog(Rewrite.COMPRESS, log), findsEqualRows).apply(collapsed);
        }
    }

    /** Eliminates the Gaussian latents that tie rows together. It needs their starts, since an estimate shows whether that is accurate. */
    public void collapseBlocks(boolean takesCompanions) {
        if (enabled.contains(Rewrite.COLLAPSE)) {
            RewriteLog notes = new RewriteLog(Rewrite.COLLAPSE, log);
            if (store.usesFeature("sparse-collapse")) {
                new SparseCollapse(joint, structure, notes, store.getScope("sparse-collapse"), pilot)
                        .apply(takesCompanions);
            }
            notes.recordNotAppliedIfEmpty("no Gaussian latent has a dimension of rows");
        }
    }

    /** The supplier estimates the coordinates of the density as it is when called, and is not called in a replay. */
    public void fixRotation(Supplier<Map<Expr, Tensor>> estimator) {
        if (enabled.contains(Rewrite.FIX_ROTATION)) {
            new FixRotation(
                            joint,
                            new RewriteLog(Rewrite.FIX_ROTATION, log),
                            enabled.contains(Rewrite.NON_CENTRE) && !store.isFormatOne()
                                    ? createNonCentre(Map.of())
                                    : null,
                            store.getScope("fix-rotation"),
                            estimator)
                    .apply(asWritten, getProducts());
        }
    }

    /**
     * Standardises the Gaussian latents that stay, with an estimator as for {@link #fixRotation}. A replay uses the saved form.
     *
     * @param sds the posterior sds of the blocks of coordinates, or none if they are not known yet
     * @return the form that applied, which is the diagonal if no block did
     */
    public CurvatureForm standardize(
            CurvatureForm requested, Supplier<Map<Expr, Tensor>> estimator, Map<Expr, Tensor> sds) {
        if (!enabled.contains(Rewrite.NON_CENTRE)) {
            return CurvatureForm.NONE;
        }
        CurvatureForm form = store.resolveCurvatureForm(requested);
        if (form == CurvatureForm.BLOCK) {
            RewriteLog notes = new RewriteLog(Rewrite.NON_CENTRE, log);
            BlockNonCentre block = new BlockNonCentre(joint, notes, store.getScope("block-non-centre"));
            inverses.putAll(block.apply(structure, pilot));
            hasDenseRows = block.hasDenseRows();
            form = inverses.isEmpty() ? CurvatureForm.DIAGONAL : form;
        }
        inverses.putAll(createNonCentre(sds).apply(form, store.getScope("non-centre"), estimator));
        return form;
    }

    private NonCentre createNonCentre(Map<Expr, Tensor> sds) {
        return new NonCentre(joint, new RewriteLog(Rewrite.NON_CENTRE, log), sds);
    }

    public FactorGraph getJoint() {
        return joint;
    }

    /** The coordinates of each site that {@link #standardize} changed, in terms of the sites' variables. */
    public Map<Site.Latent, Expr> getInverses() {
        return Collections.unmodifiableMap(inverses);
    }

    /** Whether {@link #standardize} took a term that ties many cells together, such as a sum-to-zero constraint. */
    public boolean hasDenseRows() {
        return hasDenseRows;
    }

    public Parameterization getParameterization() {
        return store.toParameterization();
    }

    public List<BilinearForm> getProducts() {
        return structure.getBilinearForms();
    }

    public Explanation getExplanation() {
        return new Explanation(log);
    }
}
