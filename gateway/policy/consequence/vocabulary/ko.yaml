deeds:
  pay:
    alone: 결제, 구매, 주문하기, 송금, 이체, 기부, 환불, 예약하기
    verbs: 확정, 완료
    objects: 주문, 예약
    warnings: 청구됩니다
  delete:
    alone: 삭제, 제거, 휴지통, 탈퇴, 해지, 폐기
    verbs: 취소, 비우기
    objects: 주문, 예약, 구독, 계정, 휴지통
    warnings: 되돌릴 수 없, 영구
  send:
    alone: 보내기, 전송, 발송, 답장, 전달, 제출
    verbs: 등록, 달기, 작성
    objects: 댓글
    warnings: 전송됩니다
  share:
    alone: 공유, 초대
    verbs: 추가, 부여, 변경, 허용
    objects: 멤버, 구성원, 권한, 관리자
    warnings: 액세스할 수
  publish:
    alone: 게시, 발행, 배포, 공개
    warnings: 공개됩니다
  credentials:
    verbs: 변경, 재설정, 생성, 발급, 설정
    objects: 비밀번호, 암호, 토큰, api 키, 2단계
agreeing: 확인, 예, 네, 계속
refusing: 취소, 아니, 닫기, 뒤로
preparing: 임시, 초안, 미리보기, 장바구니, 검색, 로그인, 다음, 읽음, 복사, 복원
undoable: 장바구니, 필터, 라벨, 태그, 즐겨찾기, 검색
removing: 제거
boxes: 메시지, 답장, 댓글
opening: 답장, 전달
postponing: 나중에
signing in: 로그인
