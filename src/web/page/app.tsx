import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { noteShift } from './parts/button.js';
import { AddScreen } from './screens/add.js';
import { AgentScreen } from './screens/agent.js';
import { Home } from './screens/home.js';
import { Pairing } from './screens/pairing.js';
import { isScrolled } from './screens/screen.js';
import { TaskScreen } from './screens/task.js';
import { token } from './state/http.js';
import { heardAt, link, needs, whyStale } from './state/live.js';
import { hrefOf, route } from './state/route.js';

const LINKS = { live: ['green', 'Live'], resuming: ['grey', 'Connecting'], stale: ['amber', 'Stale'] };

export function App(): JSX.Element {
  const here = route.value;
  if (!token.value || here.to === 'pair') return <Pairing code={here.to === 'pair' ? here.pair : undefined} />;
  return (
    <>
      <Masthead />
      {heardAt.value > 0 ? (
        <Page key={hrefOf(here)} />
      ) : (
        <main>
          <h1 class="unseen">Nexus</h1>
        </main>
      )}
    </>
  );
}

function Page(): JSX.Element {
  const here = route.value;
  if (here.to === 'agent') return <AgentScreen name={here.agent} request={here.request} />;
  if (here.to === 'task') return <TaskScreen id={here.task} />;
  return here.to === 'add' ? <AddScreen /> : <Home />;
}

function Masthead(): JSX.Element {
  const [tone, word] = LINKS[link.value];
  // The notice goes just as the buttons come on, and all below it moves up.
  useLayoutEffect(noteShift, [link.value === 'stale']);
  const { length } = needs.value;
  const waiting = `${length} ${length === 1 ? 'needs' : 'need'} you`;
  return (
    <header class="masthead">
      <div>
        <a class="brand" href={hrefOf({ to: 'home' })}>
          <img src="/icon.svg" alt="" width="26" height="26" /> Nexus
        </a>
        <span class={route.value.to === 'home' && !isScrolled.value ? 'unseen' : 'soft'} aria-live="polite">
          {length > 0 && waiting}
        </span>
        <span class={`link ${tone}`}>{word}</span>
      </div>
      <p class="stale" role="alert">
        {link.value === 'stale' && staleNotice()}
      </p>
    </header>
  );
}

function staleNotice(): string {
  const time = new Date(heardAt.value).toLocaleTimeString([], { timeStyle: 'short' });
  const shown = heardAt.value > 0 ? ` This is as it was at ${time}, and what you write is kept.` : '';
  return `${whyStale.value || 'No connection.'}${shown} Trying again…`;
}
