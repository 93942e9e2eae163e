"use strict";

// The chosen theme outlasts a reload. A browser that keeps nothing follows the system's.
{
  const { dataset } = document.documentElement;
  try {
    if (localStorage.freezeTheme) dataset.theme = localStorage.freezeTheme;
  } catch {}
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    try {
      localStorage.freezeTheme = dataset.theme;
    } catch {}
  });
}
