// Asking the browser to keep this page's storage. Only a secure origin can.
//
// Chrome decides without the player, and refuses a site that is new to it. It may agree once the
// site can notify, is installed or bookmarked, or has been used enough.

export function keepAskingForStorage() {
  if (!navigator.storage) return;
  const ask = async () => (await navigator.storage.persisted()) || navigator.storage.persist();
  ask();
  addEventListener("appinstalled", ask);
  addEventListener("hashchange", () => location.hash.startsWith("#/games/") && ask());
  navigator.permissions.query({ name: "notifications" }).then(
    (permission) => (permission.onchange = () => permission.state === "granted" && ask()),
    () => {}, // A browser that cannot notify has no such permission.
  );
}
