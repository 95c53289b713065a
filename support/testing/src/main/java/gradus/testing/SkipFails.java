package gradus.testing;

import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/** Turns a skip into a failure, so that a run on a GPU host cannot pass with its GPU unused. The gpu profile loads it. */
public final class SkipFails
        implements TestExecutionExceptionHandler, LifecycleMethodExecutionExceptionHandler, InvocationInterceptor {

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        throw asFailure(thrown);
    }

    @Override
    public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        throw asFailure(thrown);
    }

    @Override
    public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
        throw asFailure(thrown);
    }

    @Override
    public void interceptDynamicTest(
            Invocation<Void> test, DynamicTestInvocationContext dynamic, ExtensionContext context) throws Throwable {
        try {
            test.proceed();
        } catch (TestAbortedException skip) {
            throw asFailure(skip);
        }
    }

    private static Throwable asFailure(Throwable thrown) {
        return thrown instanceof TestAbortedException
                ? new AssertionError("This test may not be skipped: " + thrown.getMessage(), thrown)
                : thrown;
    }
}
