import { useEffect, useRef, useState } from 'preact/hooks';
import { explain, fetchJson, Refused } from './http.js';
import { link } from './live.js';

/** A busy agent changes many times a second. */
const AGAIN_MS = 400;
const AFTER_FAILURE_MS = 3000;

export interface Fetched<T> {
  value?: T;
  failure?: string;
  again: () => void;
}

/** Reads a path again at each new `version`, and after a lost connection. The last answer stays meanwhile. */
export function useFetched<T>(path: string | undefined, version: unknown): Fetched<T> {
  const [state, setState] = useState<Omit<Fetched<T>, 'again'>>({});
  const reader = useRef({ path, isReading: false, isDue: false }).current;
  reader.path = path;
  const again = async (): Promise<void> => {
    reader.isDue = true;
    if (reader.isReading) return;
    for (reader.isReading = true; reader.isDue && reader.path;) {
      reader.isDue = false;
      await fetchJson<T>(reader.path).then(
        (value) => setState({ value }),
        (error: unknown) => {
          setState(({ value }) => ({ value, failure: explain(error) }));
          // A lost connection has it read again when that is back.
          if (!(error instanceof Refused) && link.peek() === 'live') setTimeout(() => void again(), AFTER_FAILURE_MS);
        },
      );
      await new Promise((resolve) => setTimeout(resolve, AGAIN_MS));
    }
    reader.isReading = false;
  };
  const isLive = link.value === 'live';
  useEffect(() => void (isLive && again()), [path, version, isLive]);
  useEffect(() => () => void (reader.path = undefined), []);
  return { ...state, again: () => void again() };
}
