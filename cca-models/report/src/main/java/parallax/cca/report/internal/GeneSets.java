package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import parallax.cca.analysis.Enrichment;
import parallax.cca.analysis.Enrichment.Result;
import parallax.report.Bars;
import parallax.report.Figure;
import parallax.report.HeatMap;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.SearchTable;

/** The gene sets that each component is enriched for. */
public final class GeneSets {
    private static final double FALSE_DISCOVERY_RATE = 0.05;
    private static final int SETS_IN_OVERVIEW = 20;
    private static final int SETS_PER_COMPONENT = 12;
    private static final int MAX_TABLE_ROWS = 5000;

    private final Results results;

    /** In ascending order of p-value. */
    private final List<Result> tests;

    private final boolean hasSeveralViews;

    public GeneSets(Results results) {
        this.results = results;
        Enrichment enrichment = results.analysis().enrichment().orElse(new Enrichment(List.of()));
        tests = enrichment.results();
        hasSeveralViews = enrichment.views().size() > 1;
    }

    public List<String> listFindings() {
        if (tests.isEmpty()) {
            return List.of();
        }
        List<String> clauses = new ArrayList<>();
        groupByComponent(tests.stream().filter(GeneSets::isDiscovery).toList()).forEach((component, found) -> {
            long otherCount = found.stream().map(Result::set).distinct().count() - 1;
            clauses.add(results.name(component)
                    + (clauses.isEmpty() ? " is enriched for " : " for ")
                    + found.get(0).set()
                    + (otherCount > 0 ? " and " + NumberFormats.count(otherCount, "more gene set") : ""));
        });
        return List.of("At a false discovery rate of " + NumberFormats.fixed(100 * FALSE_DISCOVERY_RATE, 0) + "%, "
                + (clauses.isEmpty()
                        ? "no " + results.noun() + " is enriched for a gene set"
                        : String.join("; ", clauses))
                + ".");
    }

    public Page addTo(Page page) {
        if (tests.isEmpty()) {
            return page;
        }
        Map<String, List<Figure>> menu = new LinkedHashMap<>();
        groupByComponent(tests)
                .headMap(results.shown())
                .forEach((component, own) -> menu.put(results.name(component), List.of(createBars(component, own))));
        return page.section("Gene sets")
                .text(
                        "A t statistic compares a set's loadings with those of the view's other features, and allows for the"
                                + " correlation within the set (CAMERA). False discovery rates (FDR) are over all "
                                + NumberFormats.count(tests.size(), "test") + ".")
                .row(createOverview())
                .menu("Gene sets of", 1, menu)
                .row(createTable());
    }

    private static boolean isDiscovery(Result test) {
        return test.falseDiscoveryRate() <= FALSE_DISCOVERY_RATE;
    }

    private static NavigableMap<Integer, List<Result>> groupByComponent(List<Result> tests) {
        return tests.stream().collect(Collectors.groupingBy(Result::component, TreeMap::new, Collectors.toList()));
    }

    private String describeSet(Result test) {
        return test.set() + (hasSeveralViews ? " in " + test.view() : "");
    }

    private HeatMap createOverview() {
        List<Result> shown = tests.stream()
                .filter(test -> test.component() < results.shown())
                .toList();
        List<String> sets = shown.stream()
                .map(this::describeSet)
                .distinct()
                .limit(SETS_IN_OVERVIEW)
                .toList();
        List<Result> cells =
                shown.stream().filter(test -> sets.contains(describeSet(test))).toList();
        double[][] statistics = new double[sets.size()][results.shown()];
        cells.forEach(test -> statistics[sets.indexOf(describeSet(test))][test.component()] = test.statistic());
        HeatMap map = HeatMap.of(
                        "Enrichment of the top gene sets: t statistics, grey where the FDR is over "
                                + FALSE_DISCOVERY_RATE,
                        sets,
                        results.numbers(),
                        statistics)
                .across(results.noun());
        for (Result test : cells) {
            map = isDiscovery(test) ? map : map.muting(sets.indexOf(describeSet(test)), test.component());
        }
        return map;
    }

    private Bars createBars(int component, List<Result> own) {
        List<Result> top = own.subList(0, Math.min(own.size(), SETS_PER_COMPONENT));
        List<String> names = top.stream()
                .map(test -> describeSet(test) + " (n = " + test.size() + ", FDR "
                        + NumberFormats.significant(test.falseDiscoveryRate(), 2) + ")")
                .toList();
        return Bars.over(results.name(component) + ": top gene sets", names)
                .series("", getColumn(top, Result::statistic))
                .axes("", "t statistic")
                .horizontal();
    }

    private SearchTable createTable() {
        List<Result> rows = tests.subList(0, Math.min(tests.size(), MAX_TABLE_ROWS));
        String title = rows.size() == tests.size()
                ? "All tests"
                : "The " + NumberFormats.count(rows.size()) + " tests with the smallest p-values";
        return SearchTable.of(title, "set", rows.stream().map(Result::set).toList())
                .column("view", rows.stream().map(Result::view).toList())
                .column(
                        results.noun(),
                        rows.stream()
                                .map(test -> results.name(test.component()))
                                .toList())
                .column("size", getColumn(rows, Result::size))
                .column("mean loading", getColumn(rows, Result::meanLoading))
                .column("t", getColumn(rows, Result::statistic))
                .column("p-value", getColumn(rows, Result::pValue))
                .column("FDR", getColumn(rows, Result::falseDiscoveryRate));
    }

    private static double[] getColumn(List<Result> rows, ToDoubleFunction<Result> field) {
        return rows.stream().mapToDouble(field).toArray();
    }
}
