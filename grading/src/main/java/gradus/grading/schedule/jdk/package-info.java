/** The one class that is added to java.base, where the patched classes of the JDK can call it. */
@NullMarked
package gradus.grading.schedule.jdk;

import org.jspecify.annotations.NullMarked;
