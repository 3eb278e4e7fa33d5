import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { noteShift } from '../parts/button.js';
import { Roster } from '../parts/roster.js';
import { route } from '../state/route.js';

/** How far down the first screen was left. */
let homeTop = 0;

interface Props {
  heading: ComponentChildren;
  /** A line under the heading. */
  about?: ComponentChildren;
  dock: ComponentChildren;
  children?: ComponentChildren;
}

/** The frame of each screen. On a phone, only the first one has the roster. */
export function Screen({ heading, about, dock, children }: Props): JSX.Element {
  const [title, content] = [useRef<HTMLHeadingElement>(null), useRef<HTMLDivElement>(null)];
  useLayoutEffect(() => {
    const isHome = route.peek().to === 'home';
    scrollTo(0, isHome ? homeTop : 0);
    title.current?.focus({ preventScroll: true });
    const note = (): void => void (route.peek().to === 'home' && (homeTop = scrollY));
    addEventListener('scroll', note);
    return () => removeEventListener('scroll', note);
  }, []);
  useEffect(() => {
    const sizes = new ResizeObserver(noteShift);
    // A card that is settled takes the focus away with it.
    const removals = new MutationObserver(() => {
      if (document.activeElement === document.body) title.current?.focus({ preventScroll: true });
    });
    if (content.current) {
      sizes.observe(content.current);
      removals.observe(content.current, { childList: true });
    }
    return () => [sizes, removals].forEach((observer) => observer.disconnect());
  }, []);
  return (
    <main class={`screen at-${route.value.to}`}>
      <div class="content" ref={content}>
        <header>
          <h1 ref={title} tabIndex={-1}>
            {heading}
          </h1>
          {about && <p class="about">{about}</p>}
        </header>
        {children}
      </div>
      {dock}
      <Roster />
    </main>
  );
}
