package parallax.internal.structure;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.distribution.Noise;
import parallax.distribution.Parameter;
import parallax.distribution.internal.series.MissingCells;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Scan;
import parallax.graph.internal.transform.Recurrences;
import parallax.model.Site;
import parallax.model.Trace;

/** Definitions that draw sites from their distributions. Those inside a scan form cycles, so resolve them with {@link Recurrences}. */
public final class SiteDraws {
    private SiteDraws() {}

    /** The definitions that draw all of a latent site. */
    public static Map<Expr, Expr> define(Site.Latent site) {
        return define(site, Expr.of(0), Expr.of(0));
    }

    /**
     * The definitions that keep {@code known} where {@code isKnown} is 1, and draw the other cells given those. Both lie along the
     * dimensions of {@link #getCells}.
     */
    public static Map<Expr, Expr> define(Site.Latent site, Expr isKnown, Expr known) {
        Distribution distribution = site.distribution();
        if (distribution instanceof MissingCells cells) {
            Expr present = cells.findPresent();
            Expr completed = cells.drawStep(
                    Noise.of(site.name(), cells.data().shape()),
                    Expr.where(present, cells.data(), known),
                    present.max(isKnown));
            return Map.of(cells.completed(), completed, site.value(), cells.selectMissing(cells.completed()));
        } else if (isKnown.isAll(1) || isKnown.isAll(0)) {
            return Map.of(site.value(), isKnown.isAll(1) ? known : site.draw());
        }
        Expr drawn = isKnown.shape().sharedWith(distribution.eventShape()).isScalar()
                ? site.draw()
                : distribution.drawMissing(Noise.of(site.name(), site.shape()), known.onlyWhere(isKnown), isKnown);
        return Map.of(site.value(), Expr.where(isKnown, known, drawn));
    }

    /** Random values for the missing cells of data, given its other cells. */
    public static Expr drawMissingCells(Site.Observed site, Noise noise) {
        Expr present = site.present().expand(site.shape());
        return site.distribution().drawMissing(noise, site.value().onlyWhere(present), present);
    }

    /** The site's value; for the missing cells of data, that data with them in place. */
    public static Expr getCells(Site.Latent site) {
        return site.distribution() instanceof MissingCells cells ? cells.completed() : site.value();
    }

    /** The data of a site with the latent site of its missing cells in place, if it has one. */
    public static Optional<Expr> findCompletedData(Trace trace, Site.Observed site) {
        String name = MissingCells.formatSiteName(site.name());
        return trace.has(name)
                        && trace.site(name) instanceof Site.Latent latent
                        && latent.distribution() instanceof MissingCells cells
                ? Optional.of(cells.completed())
                : Optional.empty();
    }

    /**
     * The definitions that fill the missing cells of data that a scan reads directly, and that is observed after the scan. Each cell
     * is drawn and fed forward. Their keys are the data.
     */
    public static Map<Expr, Expr> defineScannedData(Trace trace) {
        List<Site.Observed> incomplete = trace.sites(Site.Observed.class).stream()
                .filter(site -> site.value().isConstant() && !site.present().isAll(1))
                .toList();
        List<Expr> parameters = incomplete.stream()
                .flatMap(site -> site.distribution().parameters().stream())
                .map(Parameter::value)
                .toList();
        Set<Expr> scanned = new HashSet<>(Graphs.inOrder(Graphs.inOrder(parameters).stream()
                .filter(node -> node.op() instanceof Scan)
                .toList()));
        Map<Expr, Expr> definitions = new LinkedHashMap<>();
        try {
            for (Site.Observed site : incomplete) {
                Expr data = site.value();
                if (scanned.contains(data) && data.value().find(Double::isNaN) >= 0) {
                    MissingCells cells = MissingCells.create(site.name(), site.distribution(), data);
                    Noise noise = Noise.of(MissingCells.formatSiteName(site.name()), site.shape());
                    definitions.put(data, cells.drawStep(noise, data, cells.findPresent()));
                }
            }
            Recurrences.resolve(List.copyOf(definitions.keySet()), definitions);
            return definitions;
        } catch (BadInputException notGenerative) {
            // The likelihood has no sampler, or reads its own step of the data. The model must then mask the missing
            // cells itself.
            return Map.of();
        }
    }
}
