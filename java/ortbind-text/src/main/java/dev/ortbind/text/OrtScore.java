package dev.ortbind.text;

/**
 * How well a document answers a query.
 *
 * @param value higher is better
 * @param tokens how many tokens the model read
 * @param truncatedTokens how many tokens of the query and the document were left out as too long
 */
public record OrtScore(float value, int tokens, int truncatedTokens) {}
