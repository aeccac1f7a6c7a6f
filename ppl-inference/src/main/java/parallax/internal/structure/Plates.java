package parallax.internal.structure;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import parallax.BadInputException;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * The plates of one site of data: the dimensions along which its events repeat. One of them holds its rows.
 *
 * @param rows the row plate; scalar for a single event. Call {@link #checkRows} if a result depends on it
 * @param dims the row plate first, and then the others from the longest down
 * @param candidates the plates that the structure allows as the row plate
 * @param isUndecidable whether there are several candidates and no default among them
 */
public record Plates(String site, Shape rows, List<Dim> dims, List<Dim> candidates, boolean isUndecidable) {
    /** The plates of a site, in its own order. */
    public static Shape findAll(Site.Random site) {
        return site.shape().without(site.distribution().eventShape());
    }

    /** The first of these dimensions as a shape; scalar if there is none. */
    static Shape takeFirst(List<Dim> dims) {
        return dims.isEmpty() ? Shape.SCALAR : Shape.of(dims.get(0));
    }

    /** The longest plate; the row plate if that is as long as any. */
    public Optional<Dim> findLongest() {
        return dims.stream().max(Comparator.comparingInt(Dim::size));
    }

    /**
     * Returns a warning if the row plate is only a default.
     *
     * @throws BadInputException if it is undecidable
     */
    public List<String> checkRows() {
        if (candidates.size() < 2) {
            return List.of();
        }
        String ambiguity = "The rows of \"" + site + "\" could lie along "
                + candidates.stream().map(dim -> '"' + dim.name() + '"').collect(Collectors.joining(" or "));
        String remedy = " Name the dimension of the rows with `model.rowPlate(name)`.";
        if (isUndecidable) {
            throw new BadInputException(ambiguity + ", and the result depends on which." + remedy);
        }
        return List.of(ambiguity + ", and were taken along \"" + dims.get(0).name() + "\"." + remedy);
    }
}
