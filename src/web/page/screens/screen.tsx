import { signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { noteShift } from '../parts/button.js';
import { Back, Dock } from '../parts/dock.js';
import { Roster } from '../parts/roster.js';
import { route } from '../state/route.js';

/** How far down the first screen was left. */
let homeTop = 0;
const HEADING_PX = 60;
/** Whether the screen's heading is out of sight. */
export const isScrolled = signal(false);

interface Props {
  heading: ComponentChildren;
  /** A line under the heading. */
  about?: ComponentChildren;
  /** Default: only the way back. */
  dock?: ComponentChildren;
  children?: ComponentChildren;
}

/** The frame of each screen. On a phone, only the first one has the roster. */
export function Screen({ heading, about, dock, children }: Props): JSX.Element {
  const [title, content] = [useRef<HTMLHeadingElement>(null), useRef<HTMLDivElement>(null)];
  const frame = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const isHome = route.peek().to === 'home';
    scrollTo(0, isHome ? homeTop : 0);
    title.current?.focus({ preventScroll: true });
    const note = (): void => {
      if (route.peek().to === 'home') homeTop = scrollY;
      isScrolled.value = scrollY > HEADING_PX;
    };
    note();
    addEventListener('scroll', note);
    return () => removeEventListener('scroll', note);
  }, []);
  useEffect(() => {
    const sizes = new ResizeObserver(noteShift);
    if (content.current) sizes.observe(content.current);
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => (frame.current ? keepFocus(frame.current) : undefined), []);
  return (
    <main class={`screen at-${route.value.to}`} ref={frame}>
      <div class="content" ref={content}>
        <header>
          <h1 ref={title} tabIndex={-1}>
            {heading}
          </h1>
          {about && <p class="about">{about}</p>}
        </header>
        {children}
      </div>
      {dock ?? (
        <Dock>
          <Back />
        </Dock>
      )}
      <Roster />
    </main>
  );
}

/**
 * A button that goes takes the focus with it. That passes to its card or bar, or else to the heading, and never to
 * another button, which a second Enter would press.
 */
function keepFocus(frame: HTMLElement): () => void {
  let last: { target: Element; around: HTMLElement | null } | undefined;
  const note = ({ target }: Event): void => {
    if (target instanceof Element) last = { target, around: target.closest('article, .file, .bar') };
  };
  const removals = new MutationObserver(() => {
    if (!last || last.target.isConnected || document.activeElement !== document.body) return;
    const heir = last.around?.isConnected ? last.around : frame.querySelector('h1');
    heir?.setAttribute('tabindex', '-1');
    heir?.focus({ preventScroll: true });
  });
  frame.addEventListener('focusin', note);
  removals.observe(frame, { childList: true, subtree: true });
  return () => removals.disconnect();
}
