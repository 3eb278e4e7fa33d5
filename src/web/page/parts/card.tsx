import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { Route } from '../../../protocol/web-routes.js';
import { hrefOf } from '../state/route.js';
import { Age, Badge, type Tone } from './bits.js';

interface Props {
  /** Whose it is, and where that leads. */
  who: string;
  to?: Route;
  what: string;
  tone: Tone;
  since: number | string;
  children: ComponentChildren;
}

/** One thing that needs a person. */
export function Card({ who, to, what, tone, since, children }: Props): JSX.Element {
  const id = useId();
  return (
    <article class={`card ${tone}`} aria-labelledby={id}>
      <header>
        <h2 id={id}>
          {to ? <a href={hrefOf(to)}>{who}</a> : <span>{who}</span>} <Badge tone={tone}>{what}</Badge>
        </h2>
        <Age since={since} />
      </header>
      {children}
    </article>
  );
}
