/**
 * The raw calls of the C ABI and the loading of native code. Not API: it may change at any time.
 */
@NullMarked
package dev.ortbind.internal;

import org.jspecify.annotations.NullMarked;
