// A transcript opens at its newest turn, unless the address names one.
const scroller = document.querySelector(".scroller.from-end");
if (scroller && !location.hash) scroller.scrollTop = scroller.scrollHeight;
