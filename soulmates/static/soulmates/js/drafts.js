// Unsent messages, kept in this browser for the signed-in player alone.
const OWNER = "aifriends:player";
const PREFIX = "aifriends:draft:";
const player = document.documentElement.dataset.player;

// A browser may refuse storage, or have no room. The game then goes on without drafts.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function dropDrafts(isStale) {
  withStorage((storage) => {
    const keys = Object.keys(storage).filter((key) => key.startsWith(PREFIX) && isStale(key.slice(PREFIX.length)));
    for (const key of keys) storage.removeItem(key);
  });
}

/** Drops the drafts of conversations that were erased elsewhere. A draft's name is `kind:id`. */
export function keepDrafts(kind, ids) {
  dropDrafts((name) => name.startsWith(`${kind}:`) && !ids.includes(name.slice(kind.length + 1)));
}

/** Every page calls this, so the first one after a sign-out or an erasure clears what was left. */
export function claimStorage() {
  if (player === undefined) return; // an error page doesn't know who is signed in
  withStorage((storage) => {
    if (storage.getItem(OWNER) !== player) dropDrafts(() => true);
    if (player) storage.setItem(OWNER, player);
    else storage.removeItem(OWNER);
  });
  // Tabs that still show the last player's pages leave them.
  const tabs = new BroadcastChannel(OWNER);
  tabs.onmessage = ({ data }) => player && data !== player && location.reload();
  tabs.postMessage(player);
}

export function loadDraft(name) {
  return withStorage((storage) =>
    storage.getItem(OWNER) === player ? JSON.parse(storage.getItem(PREFIX + name)) : null,
  );
}

export function saveDraft(name, draft) {
  withStorage((storage) => {
    if (draft && storage.getItem(OWNER) === player) storage.setItem(PREFIX + name, JSON.stringify(draft));
    else storage.removeItem(PREFIX + name);
  });
}
