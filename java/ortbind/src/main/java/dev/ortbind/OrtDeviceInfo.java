package dev.ortbind;

/**
 * One entry of {@link OrtDevices#list()}.
 *
 * @param device the string that selects it, such as {@code cuda:1}
 * @param provider ONNX Runtime's name for its execution provider
 * @param available whether a session can use it
 * @param detail what it is, or why it is unusable and what to install
 */
public record OrtDeviceInfo(String device, String provider, boolean available, String detail) {}
