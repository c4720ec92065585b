import java.util.List;
import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs some methods of a test class on the JUnit Platform. */
final class Tests implements TestExecutionListener {
    static void run(Class<?> owner, List<String> methods) {
        PostDiscoveryFilter filter = test -> {
            MethodSource method = methodOf(test.getSource().orElse(null));
            return FilterResult.includedIf(method == null || methods.contains(method.getMethodName()));
        };
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(owner))
                .filters(filter)
                .build();
        LauncherFactory.create().execute(request, new Tests());
    }

    private static MethodSource methodOf(TestSource source) {
        return source instanceof MethodSource ? (MethodSource) source : null;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        MethodSource method = methodOf(test.getSource().orElse(null));
        if (test.isTest() && method != null && result.getStatus() != TestExecutionResult.Status.ABORTED) {
            Warm.result(
                    method.getClassName(), test.getLegacyReportingName(), result.getThrowable().orElse(null));
        }
    }
}
