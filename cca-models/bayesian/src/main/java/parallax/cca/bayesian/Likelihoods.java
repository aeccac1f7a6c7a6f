package parallax.cca.bayesian;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import parallax.BadInputException;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.bayesian.submodel.ObservationModel;

/** The likelihoods that were chosen, by the name of the view. Any other view is Gaussian. */
record Likelihoods(Map<String, ObservationModel> byView) {
    static final Option<Likelihoods> OPTION = Option.of(
            "likelihood",
            new Likelihoods(Map.of()),
            "NAME=gaussian, NAME=student-t, NAME=bernoulli, NAME=poisson or NAME=negative-binomial, with commas between views",
            Likelihoods::parse,
            any -> true,
            "The likelihood of a view: student-t for outliers, bernoulli for 0 and 1, and negative-binomial or poisson for counts.");

    static final Option<Boolean> SIZE_FACTORS = Option.flag(
            "sizeFactors",
            true,
            "Give each sample a learnt size factor in each view of counts, so that factors do not follow its total.");

    private static final Pattern ENTRY = Pattern.compile("(?is)\\s*(.+?)\\s*=\\s*([\\w-]+)\\s*(?:,|$)");

    static Likelihoods of(Map<String, Likelihood> byView) {
        Map<String, ObservationModel> models = new TreeMap<>();
        byView.forEach((view, likelihood) -> models.put(view, likelihood.toObservationModel()));
        return new Likelihoods(models);
    }

    static boolean usesSizeFactors(ObservationModel model, Options options) {
        return Likelihood.of(model) == Likelihood.POISSON && options.get(SIZE_FACTORS);
    }

    private static Likelihoods parse(String text) {
        Likelihoods parsed = new Likelihoods(Map.of());
        Matcher entry = ENTRY.matcher(text);
        for (int at = 0; at < text.length() && !text.equalsIgnoreCase("gaussian"); at = entry.end()) {
            if (!entry.region(at, text.length()).lookingAt() || parsed.byView.containsKey(entry.group(1))) {
                throw new IllegalArgumentException(text);
            }
            parsed = parsed.with(
                    entry.group(1),
                    ObservationModel.valueOf(
                            entry.group(2).toUpperCase(Locale.ROOT).replace('-', '_')));
        }
        return parsed;
    }

    Likelihoods with(String view, ObservationModel likelihood) {
        Map<String, ObservationModel> changed = new TreeMap<>(byView);
        changed.put(view, likelihood);
        return new Likelihoods(changed);
    }

    /** The likelihood of each view in turn. */
    List<ObservationModel> of(List<String> views) {
        for (String name : byView.keySet()) {
            if (!views.contains(name)) {
                throw new BadInputException(OPTION + " names view \"" + name + "\", but the views are " + views + ".");
            }
        }
        return views.stream()
                .map(name -> byView.getOrDefault(name, ObservationModel.GAUSSIAN))
                .toList();
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(",").setEmptyValue("gaussian");
        byView.forEach((view, likelihood) ->
                text.add(view + "=" + likelihood.name().toLowerCase(Locale.ROOT).replace('_', '-')));
        return text.toString();
    }
}
