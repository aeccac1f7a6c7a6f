package parallax.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import parallax.BadInputException;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

/** The immutable record of one run of a model: its sites, each after those that it depends on. */
public final class Trace {
    private final Map<String, Site> byName;
    private final List<Site> sites;
    private final List<Subsample> subsamples;
    private final Map<Dim, Double> representedRowCounts;

    private final Map<Dim, Integer> removedDegreesOfFreedom;
    private final Set<Dim> rowPlates;
    private final Map<String, Units> units;

    /** Assembles a trace from its parts without checking them, as loading does. A model records its own: see {@link Model#of}. */
    public Trace(
            Map<String, Site> byName,
            List<Subsample> subsamples,
            Map<Dim, Double> representedRowCounts,
            Map<Dim, Integer> removedDegreesOfFreedom,
            Set<Dim> rowPlates,
            Map<String, Units> units) {
        this.units = Map.copyOf(units);
        this.rowPlates = Set.copyOf(rowPlates);
        this.removedDegreesOfFreedom = Collections.unmodifiableMap(new LinkedHashMap<>(removedDegreesOfFreedom));
        this.representedRowCounts = Collections.unmodifiableMap(new LinkedHashMap<>(representedRowCounts));
        this.byName = Map.copyOf(byName);
        this.sites = List.copyOf(byName.values());
        this.subsamples = List.copyOf(subsamples);
    }

    /** Every site, in order of declaration. */
    public List<Site> sites() {
        return sites;
    }

    /** The sites of one kind, such as {@code Site.Latent.class}. */
    public <S extends Site> List<S> sites(Class<S> kind) {
        return sites.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    /** Whether a site has this name. */
    public boolean has(String name) {
        return byName.containsKey(name);
    }

    /** The site with this name. */
    public Site site(String name) {
        Site site = byName.get(name);
        if (site == null) {
            List<String> names = sites.stream().map(Site::name).limit(20).toList();
            throw new BadInputException("The model has no site \"" + name + "\". Its sites are "
                    + String.join(", ", names) + (names.size() < sites.size() ? " and more." : "."));
        }
        return site;
    }

    /** The latent sites that a site's distribution or value is computed from. */
    public List<Site.Latent> parents(Site site) {
        List<Expr> inputs = new ArrayList<>(List.of(site.value(), site.logDensity()));
        if (site instanceof Site.Latent latent
                && latent.distribution().support() instanceof Support.Continuous support) {
            inputs.add(support.anyMember());
        }
        Set<Expr> used = Graphs.variables(inputs);
        return sites(Site.Latent.class).stream()
                .filter(other -> !other.equals(site) && used.contains(other.value()))
                .toList();
    }

    /**
     * A message that locates a NaN or infinite constant, such as a missing covariate, if one makes a site's log density non-finite. It
     * evaluates the model, so engines ask only after a failure.
     *
     * @param known the values of latent sites at the failure, by variable; the other sites take arbitrary ones. A constant among the keys is not suspected
     */
    public Optional<String> findNonFiniteConstant(Map<Expr, Tensor> known) {
        return NonFiniteConstantFinder.find(this, known);
    }

    /** The same for the prediction of a site, which needs the covariates of its missing cells too. */
    public Optional<String> findNonFiniteConstantInPrediction(Site.Observed site, Map<Expr, Tensor> known) {
        return NonFiniteConstantFinder.findInPrediction(this, site, known);
    }

    /** The dimensions that the model asks to have subsampled. */
    public List<Subsample> subsamples() {
        return subsamples;
    }

    /** The dimensions that the model {@linkplain ModelBuilder#rowPlate declares to be rows}, or subsamples, or treats as rows otherwise. */
    public Set<Dim> rowPlates() {
        return rowPlates;
    }

    /** The {@linkplain ModelBuilder#units units} that were declared for a site; otherwise {@link Units#IDENTITY}. */
    public Units units(String site) {
        return units.getOrDefault(site, Units.IDENTITY);
    }

    /** The dimensions whose pseudo-rows represent data known only by their moments, each with the data's number of rows. */
    public Map<Dim, Double> standIns() {
        return representedRowCounts;
    }

    /** The number of {@linkplain ModelBuilder#removeDegreesOfFreedom degrees of freedom} that each dimension lost, if any. */
    public Map<Dim, Integer> removedDegreesOfFreedom() {
        return removedDegreesOfFreedom;
    }

    /**
     * The dimensions that lost {@linkplain ModelBuilder#removeDegreesOfFreedom degrees of freedom}, each with the fraction of
     * its rows that is left.
     */
    public Map<Dim, Double> residualFractions() {
        Map<Dim, Double> fractions = new LinkedHashMap<>();
        removedDegreesOfFreedom.forEach((row, count) ->
                fractions.put(row, 1 - count / representedRowCounts.getOrDefault(row, (double) row.size())));
        return fractions;
    }

    /** The log joint density, in terms of the latent sites' variables. A {@linkplain #standIns pseudo-row} counts once. */
    public Expr logJoint() {
        Expr total = Expr.of(0);
        for (Site site : sites) {
            total = total.plus(site.logDensity().sum());
        }
        return total;
    }

    @Override
    public String toString() {
        return ModelText.of(this);
    }
}
