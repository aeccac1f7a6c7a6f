package parallax.report.posterior;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import parallax.graph.Expr;
import parallax.posterior.ChainRun;
import parallax.posterior.Diagnostics;
import parallax.posterior.Posterior;
import parallax.posterior.Summary;
import parallax.tensor.Shape;

/** One number of a posterior, with its draws. */
final class ParameterElement {
    private final String site;
    private final String name;
    private final int chains;
    private final double[] draws;
    private Summary.@Nullable Row row;

    private ParameterElement(String site, String name, int chains, int count) {
        this.site = site;
        this.name = name;
        this.chains = chains;
        draws = new double[count];
    }

    /**
     * At most {@code maxCount} of the listed cells, by priority: the one with the largest R-hat, if that exceeds the limit, then the first cell of each site, then the second, and so on.
     */
    static List<ParameterElement> selectByPriority(Posterior posterior, int maxCount) {
        List<String> sites = posterior.names();
        Set<List<Integer>> picked = new LinkedHashSet<>(findMaxRhat(posterior, sites));
        for (int cell = 0; cell < maxCount; cell++) {
            for (int site = 0; site < sites.size() && picked.size() < maxCount; site++) {
                if (cell < posterior.shape(sites.get(site)).size()) {
                    picked.add(List.of(site, cell));
                }
            }
        }
        List<Expr> values = new ArrayList<>();
        List<Shape> layouts = new ArrayList<>();
        Map<String, Integer> starts = new HashMap<>();
        List<ParameterElement> cells = new ArrayList<>();
        int[] positions = new int[picked.size()];
        int end = 0;
        for (List<Integer> pick : picked) {
            String site = sites.get(pick.get(0));
            Shape shape = posterior.shape(site);
            if (starts.putIfAbsent(site, end) == null) {
                values.add(posterior.site(site));
                layouts.add(shape);
                end += shape.size();
            }
            positions[cells.size()] = starts.getOrDefault(site, 0) + pick.get(1);
            cells.add(new ParameterElement(
                    site, site + shape.labelOf(pick.get(1)), posterior.chains(), posterior.drawCount()));
        }
        posterior.forEachDraw(values, layouts, (draw, all) -> {
            for (int i = 0; i < positions.length; i++) {
                cells.get(i).draws[draw] = all[positions[i]];
            }
        });
        return cells;
    }

    private static List<List<Integer>> findMaxRhat(Posterior posterior, List<String> sites) {
        if (posterior.run() instanceof ChainRun && posterior.diagnostics().maxRhat() > Diagnostics.RHAT_LIMIT) {
            double largest = Diagnostics.RHAT_LIMIT;
            List<List<Integer>> found = List.of();
            Iterator<Summary.Row> rows = posterior.summary().rows().iterator();
            for (int site = 0; site < sites.size(); site++) {
                for (int cell = 0; cell < posterior.shape(sites.get(site)).size(); cell++) {
                    double rhat = rows.next().convergence().rhat();
                    found = rhat > largest ? List.of(List.of(site, cell)) : found;
                    largest = rhat > largest ? rhat : largest;
                }
            }
            return found;
        }
        return List.of();
    }

    String site() {
        return site;
    }

    String name() {
        return name;
    }

    int chains() {
        return chains;
    }

    /** The draws, chain after chain. The array is not copied. */
    double[] draws() {
        return draws;
    }

    double[] chain(int chain) {
        int length = draws.length / chains;
        return Arrays.copyOfRange(draws, chain * length, (chain + 1) * length);
    }

    Summary.Row row() {
        if (row == null) {
            row = Summary.Row.of(name, draws, chains);
        }
        return row;
    }
}
