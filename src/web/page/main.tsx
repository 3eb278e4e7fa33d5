import { render } from 'preact';
import { App } from './app.js';
import { keepTime } from './parts/bits.js';
import { shareToken } from './state/http.js';
import { keepLive } from './state/live.js';
import { followRoute } from './state/route.js';

shareToken();
followRoute();
keepTime();
keepLive();
render(<App />, document.body);
