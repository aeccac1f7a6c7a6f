package parallax.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.BadInputException;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.internal.ScanScope;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Collects the sites of one run, once every handler has seen them. */
final class Recorder {
    private final Map<String, Site> sites = new LinkedHashMap<>();
    private final List<Subsample> subsamples = new ArrayList<>();
    private final Map<String, Dim> dims = new HashMap<>();
    private final Map<Dim, Double> representedRowCounts = new LinkedHashMap<>();
    private final Map<Dim, Integer> removedDegreesOfFreedom = new LinkedHashMap<>();
    private final Set<Dim> rowPlates = new HashSet<>();
    private final Map<String, Units> units = new HashMap<>();
    private final StepSites stepSites = new StepSites();
    private final boolean reflected;
    private boolean finished;

    /** A {@code reflectRows} run is the second one of a {@link PseudoRowCheck}. */
    Recorder(boolean reflected) {
        this.reflected = reflected;
    }

    Expr record(Site site) {
        if (finished) {
            throw new IllegalStateException("Site \"" + site.name() + "\" comes after its model function returned.");
        } else if (!ScanScope.getTimeDims().isScalar()) {
            return stepSites.declare(site, this::add);
        }
        StepSites.splitIntoSteps(site).forEach(this::add);
        return site.value();
    }

    private void add(Site site) {
        if (sites.putIfAbsent(site.name(), site) != null) {
            throw new BadInputException("Two sites are named \"" + site.name()
                    + "\". Rename one, or put each part of the" + " model in a scope of its own.");
        }
        for (Dim dim : site.shape()) {
            Dim known = dims.computeIfAbsent(dim.name(), name -> dim);
            if (!known.equals(dim)) {
                throw new BadInputException("Site \"" + site.name() + "\" spans " + dim + ", but that name stands for "
                        + known + (known.size() == dim.size() ? " with other labels." : "."));
            }
        }
        SiteChecks.check(site);
    }

    Dim declare(Dim dim) {
        Dim known = dims.computeIfAbsent(dim.name(), name -> dim);
        return Shape.of(known).with(dim).get(0);
    }

    Dim getDim(String name) {
        Dim dim = dims.get(name);
        if (dim == null) {
            throw new BadInputException("Dimension \"" + name + "\" is not in the model.");
        }
        return dim;
    }

    void declareRowPlate(Dim row) {
        rowPlates.add(declare(row));
    }

    void declareUnits(String site, Units declared) {
        if (ScanScope.isProvisional()) {
            return;
        }
        Site known = sites.get(site);
        if (known == null) {
            throw new BadInputException("Site \"" + site + "\" must be declared before its units.");
        }
        for (Expr value : List.of(declared.offset(), declared.scale())) {
            if (!value.isConstant() || !known.shape().containsAll(value.shape())) {
                throw new BadInputException("Site \"" + site + "\": its offset and scale must be known numbers within "
                        + known.shape() + ".");
            }
        }
        SiteChecks.checkKnown(known, "offset", declared.offset(), Support.real());
        SiteChecks.checkKnown(known, "scale", declared.scale(), Support.positive());
        units.put(site, declared);
    }

    void subsample(String dimName, int size) {
        Dim dim = getDim(dimName);
        if (subsamples.stream().anyMatch(other -> other.dim().equals(dim))) {
            throw new BadInputException("Dimension \"" + dimName + "\" is subsampled twice.");
        }
        subsamples.add(new Subsample(dim, size));
    }

    Expr registerPseudoRows(Expr data, Dim row, double total) {
        if (!(total > 0 && Double.isFinite(total))
                || representedRowCounts.computeIfAbsent(declare(row), first -> total) != total) {
            throw new BadInputException("The rows along \"" + row.name()
                    + "\" must stand for one positive number of rows, not " + total + ".");
        }
        return reflected ? PseudoRowCheck.reflectRows(data, row).expand(data.shape()) : data;
    }

    void removeDegreesOfFreedom(Dim row, int count) {
        double rowCount = representedRowCounts.getOrDefault(declare(row), (double) row.size());
        if (count < 1 || count >= rowCount) {
            throw new BadInputException("The degrees of freedom to remove along \"" + row.name()
                    + "\" must be at least 1 and under the row count " + Math.round(rowCount) + ", not " + count + ".");
        }
        if (removedDegreesOfFreedom.computeIfAbsent(row, first -> count) != count) {
            throw new BadInputException(
                    "Two different counts of degrees of freedom are removed along \"" + row.name() + "\".");
        }
    }

    Trace finish() {
        finished = true;
        rowPlates.addAll(representedRowCounts.keySet());
        rowPlates.addAll(removedDegreesOfFreedom.keySet());
        subsamples.forEach(subsample -> rowPlates.add(subsample.dim()));
        Trace trace = new Trace(
                stepSites.finish(sites), subsamples, representedRowCounts, removedDegreesOfFreedom, rowPlates, units);
        MatrixChecks.checkAll(trace);
        return trace;
    }
}
