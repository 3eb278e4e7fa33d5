import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { readRoute } from '../../../protocol/web-routes.js';
import { explain, fetchJson, setToken, token } from '../state/http.js';
import { replaceRoute, route } from '../state/route.js';

/** An app on a home screen may share nothing with the browser, and opens no link. So the code can be pasted too. */
export function Pairing({ code }: { code?: string }): JSX.Element {
  const [typed, setTyped] = useState(code ?? '');
  const [state, setState] = useState<{ isTrying?: boolean; failure?: string }>({ isTrying: code !== undefined });
  const attempt = async (given: string): Promise<void> => {
    setState({ isTrying: true });
    try {
      await pair(given);
    } catch (error) {
      setState({ failure: explain(error) });
    }
    if (route.peek().to === 'pair') replaceRoute({ to: 'home' });
  };
  useEffect(() => {
    if (code === undefined) return;
    history.replaceState(null, '', '/');
    setTyped(code);
    void attempt(code);
  }, [code]);
  const submit = (event: Event): void => {
    event.preventDefault();
    const inLink = readRoute(typed.trim().replace(/^[^#]*/, ''));
    if (!state.isTrying) void attempt(inLink.to === 'pair' ? inLink.pair : typed);
  };
  return (
    <main class="pairing">
      <img src="/icon.svg" alt="" width="64" height="64" />
      <h1>Pair this browser</h1>
      <p class="soft">
        Run <code>nexus web</code> at your desk. Scan its QR code, or put its link here.
      </p>
      <form class="form" onSubmit={submit}>
        <input
          type="text"
          aria-label="Link or code"
          placeholder="Link or code"
          autocomplete="off"
          autocapitalize="none"
          spellcheck={false}
          required
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <button class="button primary">{state.isTrying ? 'Pairing…' : 'Pair'}</button>
      </form>
      <p class="red" role="alert">
        {state.failure}
      </p>
    </main>
  );
}

async function pair(code: string): Promise<void> {
  // A browser that is paired stays the one device. A token that is refused is dropped.
  if (token.peek()) await Promise.allSettled([fetchJson('checkouts')]);
  if (token.peek()) return;
  // A header takes only some characters.
  const bearer = code.replace(/[^a-z0-9]/gi, '').slice(0, 64) || '-';
  setToken((await fetchJson<{ token: string }>('pair', { body: {}, bearer })).token);
}
