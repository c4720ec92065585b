import java.util.*;
import org.junit.runner.*;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.*;

/** Runs some methods of a test class with JUnit 4. */
final class Tests extends RunListener {
    private final Set<Description> ended = new HashSet<>();

    static void run(Class<?> owner, List<String> methods) {
        JUnitCore core = new JUnitCore();
        core.addListener(new Tests());
        core.run(Request.aClass(owner).filterWith(new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                String name = test.getMethodName();
                return name == null || methods.contains(name.split("[\\[(]")[0]);
            }

            @Override
            public String describe() {
                return methods.toString();
            }
        }));
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        ended.add(failure.getDescription());
    }

    @Override
    public void testFailure(Failure failure) {
        tell(failure.getDescription(), failure.getException());
    }

    @Override
    public void testFinished(Description test) {
        tell(test, null);
    }

    private void tell(Description test, Throwable thrown) {
        if (ended.add(test) && test.getMethodName() != null) {
            Warm.result(test.getClassName(), test.getMethodName(), thrown);
        }
    }
}
