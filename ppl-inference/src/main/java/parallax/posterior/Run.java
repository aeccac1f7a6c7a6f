package parallax.posterior;

import java.util.List;
import java.util.Map;
import parallax.rewrite.Explanation;

/** What an engine records about one fit, besides the draws. */
public interface Run {
    /** The engine's name. */
    String engine();

    /** The engine's settings by name, the seed included. */
    Map<String, Object> settings();

    /** Which rewrites applied, and why the others did not. */
    Explanation explanation();

    /** What the engine itself saw go wrong, in plain words and with what to try. */
    List<String> warnings();
}
