/** The text of UTF-8 bytes, without a BOM. Undefined for another encoding; UTF-16 without a BOM shows by its NULs. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}
