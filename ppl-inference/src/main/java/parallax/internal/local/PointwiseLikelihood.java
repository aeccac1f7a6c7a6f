package parallax.internal.local;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.density.FactorGraph;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.graph.Reduce;
import parallax.internal.structure.ModelStructure;
import parallax.internal.structure.Plates;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The log-likelihood of each row of data, with the row's own latents integrated out. */
public final class PointwiseLikelihood {
    /** Few suffice, since each posterior draw has other points. */
    private static final int POINTS_PER_DRAW = 16;

    /** The data that share some rows, or a single event: each row's log-likelihood, and how many cells it has. */
    private static final class Block {
        private final String site;
        private final Shape rows;
        private Expr logLikelihood = Expr.of(0);
        private Expr cells = Expr.of(0);

        Block(String site, Shape rows) {
            this.site = site;
            this.rows = rows;
        }

        int[] observedRows() {
            Tensor counts = (cells.isConstant() ? cells : Expr.of(1)).value().arranged(rows);
            return IntStream.range(0, rows.size())
                    .filter(row -> counts.cell(row) > 0)
                    .toArray();
        }

        Expr along(Dim kept, int[] positions) {
            Expr all = logLikelihood.expand(rows);
            return rows.isScalar() ? all.expand(Shape.of(kept)) : all.take(rows.get(0), Expr.of(positions, kept));
        }
    }

    /** A log-likelihood for each step of a series, and the ascending indices of the steps that have data. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Steps(Expr logLikelihood, int[] observed) {}

    private PointwiseLikelihood() {}

    /**
     * The log-likelihoods, as one value.
     *
     * @param isFitted whether the draws have seen the data. The cells of a single multivariate normal vector are then the rows,
     *     each given the others
     */
    public static LocalEstimate of(ModelStructure structure, boolean isFitted) {
        LocalEliminator eliminator = eliminateRowLatents(structure);
        List<Block> blocks = groupByRows(structure, eliminator.sumOutChains(isFitted), isFitted);
        return new LocalEstimate(List.of(joinObservedRows(blocks)), eliminator.getMarginalFailures());
    }

    /** The log-likelihood of the data at each step of {@code time}, given the data before it and the draws of the latents that stay. */
    public static Steps ofSteps(Trace trace, Dim time) {
        List<Plates> plates = new ArrayList<>();
        for (Site.Observed site : trace.sites(Site.Observed.class)) {
            if (site.distribution().eventShape().contains(time)) {
                throw new BadInputException("Site \"" + site.name() + "\" has one "
                        + site.distribution().name()
                        + " along all of \"" + time.name() + "\", so no step has a log-likelihood of its own."
                        + " Observe it step by step, inside States.scan.");
            }
            Shape rows = site.shape().sharedWith(Shape.of(time));
            plates.add(new Plates(
                    site.name(), rows, rows.with(Plates.findAll(site)).dims(), rows.dims(), false));
        }
        ModelStructure structure = ModelStructure.ofPlates(trace, plates);
        Block block = groupByRows(structure, eliminateRowLatents(structure).sumOutChains(false), false).stream()
                .filter(own -> own.rows.contains(time))
                .findFirst()
                .orElseThrow();
        return new Steps(block.logLikelihood.expand(block.rows), block.observedRows());
    }

    private static LocalEliminator eliminateRowLatents(ModelStructure structure) {
        if (!structure.trace().standIns().isEmpty()) {
            throw new BadInputException(
                    "The rows are known only by their moments, so none has a log-likelihood of its own.");
        }
        return LocalPosterior.of(structure, RowLatents.find(structure))
                .withPointCount(POINTS_PER_DRAW)
                .withSeed(Noise.of("importance points", Shape.SCALAR).uniform())
                .eliminate(true);
    }

    private static Expr joinObservedRows(List<Block> blocks) {
        blocks.removeIf(block -> block.observedRows().length == 0);
        if (blocks.isEmpty()) {
            throw new BadInputException(
                    "The model observes nothing, so it has no log-likelihood. A factor does not count,"
                            + " nor does a missing value.");
        }
        Block first = blocks.get(0);
        if (blocks.size() == 1 && first.observedRows().length == first.rows.size()) {
            return first.logLikelihood.expand(first.rows);
        }
        List<String> labels = new ArrayList<>();
        List<Expr> parts = new ArrayList<>();
        for (Block block : blocks) {
            int[] observed = block.observedRows();
            parts.add(block.along(Dim.of("observed " + block.site, observed.length), observed));
            for (int row : observed) {
                labels.add(blocks.size() == 1 ? block.rows.get(0).label(row) : block.site + block.rows.labelOf(row));
            }
        }
        Dim all = Dim.of(blocks.size() == 1 ? "observed " + first.rows.get(0).name() : "observation", labels);
        return blocks.size() == 1
                ? first.along(all, first.observedRows())
                : Indexing.join(all, parts, parts.stream().map(Expr::shape).toList());
    }

    private static List<Block> groupByRows(ModelStructure structure, List<FactorGraph.Term> terms, boolean isFitted) {
        Trace trace = structure.trace();
        List<Block> blocks = new ArrayList<>();
        Map<Shape, Block> byRows = new HashMap<>();
        Map<String, Block> bySite = new HashMap<>();
        List<Site.Observed> data = trace.sites(Site.Observed.class);
        Map<Site, Expr> conditionals = new HashMap<>();
        for (Site.Observed site : data) {
            structure.getPlates(site).checkRows();
            Shape rows = structure.getPlates(site).rows();
            if (isFitted
                    && site.distribution() instanceof MultivariateNormal normal
                    && hasRowsInEvent(structure, site)
                    && terms.stream().anyMatch(term -> term.sites().equals(List.of(site)))) {
                rows = normal.eventShape();
                conditionals.put(site, computeConditionals(site, normal));
            }
            Block block = byRows.get(rows);
            if (block == null || rows.isScalar()) {
                block = new Block(site.name(), rows);
                byRows.put(rows, block);
                blocks.add(block);
            }
            bySite.put(site.name(), block);
            Expr logJacobian =
                    trace.units(site.name()).scale().log().times(site.scale()).times(site.present());
            block.logLikelihood = block.logLikelihood.minus(
                    Reduce.total(logJacobian, site.shape().without(rows)));
            block.cells =
                    block.cells.plus(site.present().sum(site.present().shape().without(rows)));
        }
        for (FactorGraph.Term term : terms) {
            Block block = term.sites().stream()
                    .map(Site::name)
                    .filter(bySite::containsKey)
                    .map(bySite::get)
                    .findFirst()
                    .orElseThrow();
            Expr density = conditionals.getOrDefault(term.sites().get(0), term.logDensity());
            block.logLikelihood =
                    block.logLikelihood.plus(density.sum(density.shape().without(block.rows)));
        }
        return blocks;
    }

    /** The log density of each observed cell given all the others (Sundararajan and Keerthi 2001); 0 for a missing cell. */
    private static Expr computeConditionals(Site.Observed site, MultivariateNormal normal) {
        Dim dim = normal.dim();
        MultivariateNormal observed = site.present().isAll(1) ? normal : normal.detaching(site.present());
        Expr root = observed.whiten(LinearAlgebra.identity(dim));
        Expr white = observed.whiten(site.value().minus(normal.mean()).onlyWhere(site.present()));
        Expr precisions = root.square().sum(dim).rename(dim.twin(), dim);
        Expr errors = root.dot(white, dim).rename(dim.twin(), dim).dividedBy(precisions);
        return Normal.meanPrecision(0, precisions)
                .logDensity(errors)
                .times(site.scale())
                .onlyWhere(site.present());
    }

    /** Whether the site's vectors lie along a declared row plate, or it is the only single vector among the data. */
    private static boolean hasRowsInEvent(ModelStructure structure, Site.Observed site) {
        Trace trace = structure.trace();
        return trace.rowPlates().contains(site.distribution().eventShape().get(0))
                || trace.sites(Site.Observed.class).stream()
                        .filter(other -> Plates.findAll(other).isScalar()
                                && !other.shape().isScalar())
                        .toList()
                        .equals(List.of(site));
    }
}
