package parallax.inference.mode;

import java.util.List;
import java.util.Map;
import parallax.posterior.Run;
import parallax.rewrite.Explanation;

/** What a search for a mode records. */
record ModeRun(String engine, Map<String, Object> settings, Explanation explanation, List<String> warnings)
        implements Run {}
